import { expect, it } from 'vitest';
import { Clock } from '../../clock/clock.js';
import { verdict } from '../instructions/reasons.js';
import { OWNER, firing } from '../lanes/lanes.fixture.js';
import { NOTHING_OWNED } from '../lanes/ownership.js';
import { startRun } from './delivery-run.js';
import { newDelivery } from './new-delivery.js';
import { applyDecision } from './transitions.js';

const CLOSED = verdict('market_closed', 'The market is closed.');
const STEP = { intent: { kind: 'close', identifier: '7', volume: 0.1 }, what: 'close 0.1 lots' };

function aRun(action: string, terms = {}) {
  const job = { owner: OWNER, instruction: { action, symbol: 'EURUSD' }, firing: firing(1), enterByMs: 0, ...terms };
  return startRun(newDelivery('acc', job), { ownership: NOTHING_OWNED });
}

it.each([
  ['open', 'terminal_away', 'account'],
  ['open', 'no_price', 'lane'],
  ['open', 'unsettled', 'symbol'],
  ['close', 'terminal_away', 'lane'],
  ['close', 'step_failed', 'lane'],
  ['close', 'step_unknown', 'symbol'],
  ['kill_switch', 'fault', 'account'],
])('has an %s that meets %s hold back later entries on its %s', (action, event, holds) => {
  expect(applyDecision(aRun(action), { event, why: CLOSED })).toMatchObject({ over: true, delivery: { holds } });
});

it('refuses an event that its phase does not have', () => {
  expect(() => applyDecision(aRun('close'), { event: 'filled' })).toThrow('The phase exit has no event filled.');
});

it('counts the failed steps of one run as one failure, and keeps what the others did', () => {
  const failed = { event: 'step_failed', why: CLOSED };
  const decisions = [failed, failed, { event: 'step_ended', changes: [{ progress: { acted: true } }] }];
  const { delivery } = decisions.reduce(applyDecision, aRun('close'));
  expect(delivery).toMatchObject({
    message: 'The market is closed. Fillgate tries again by itself.',
    progress: { setbacks: 1, acted: true },
  });
  expect(delivery.dueAt - Clock.nowMs()).toBeLessThanOrEqual(250);
});

it('leaves the run that it was given as it was', () => {
  const run = aRun('close');
  const before = structuredClone(run);
  const after = applyDecision(run, { event: 'steps_planned', changes: [{ note: 'Seen.' }, { step: STEP }] });
  expect([run, after.progress.steps]).toEqual([before, [{ ...STEP, number: 1 }]]);
});

it('stores no step of a dry run, and ends it where a live one would wait', () => {
  const { delivery } = applyDecision(aRun('close', { dry: true }), {
    event: 'unsettled',
    why: CLOSED,
    changes: [{ step: STEP }],
  });
  expect(delivery).toMatchObject({ dueAt: null, reason: 'market_closed', progress: { steps: [] } });
});
