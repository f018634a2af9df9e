import { expect, it } from 'vitest';
import { NOW, aPosition, aRequest, ago, anOrder, closeOf } from '../requests/requests.fixture.js';
import { planSweep } from './sweep-plan.js';

const volumeRules = new Map([['EURUSD', { volume_min: 0.1, volume_max: 100, volume_step: 0.01 }]]);
const plan = (state) =>
  planSweep({
    cause: 'fg:kill:1',
    positions: [aPosition('7')],
    orders: [],
    attempts: [],
    outstanding: [],
    volumeRules,
    fifo: false,
    retry: 'after_back_off',
    comment: '',
    deviation: 0,
    patienceMs: 5000,
    now: NOW,
    ...state,
  });
const keys = (state) => plan(state).steps.map(({ key }) => key.replace('fg:kill:1:', ''));
const attempt = (number, stage, ageMs = 0) =>
  aRequest({ idempotencyKey: `fg:kill:1:p7:00000${number}`, intent: closeOf('7'), stage, settledAt: ago(ageMs) });

it('cancels pending orders first, then closes the oldest first', () => {
  const positions = [aPosition('10'), aPosition('9'), aPosition('11', { time_msc: 1 })];
  const orders = [anOrder('3', { type: 'buy_limit' }), anOrder('4', { type: 'buy' })];
  expect(keys({ positions, orders })).toEqual(['o3:000000', 'p11:000000', 'p9:000000', 'p10:000000']);
});

it('closes at most the maximum volume, and leaves a rest that can be closed', () => {
  const lots = (volume, state) => plan({ positions: [aPosition('7', { volume })], ...state }).steps[0].intent.volume;
  expect([lots(100), lots(250), lots(100.05)]).toEqual([100, 100, 99.95]);
  expect(lots(3, { lotLimits: new Map([['7', 2]]) })).toBe(2);
});

it("gives a close its position's magic unless the sweep has one", () => {
  const magic = (state) => plan({ positions: [aPosition('7', { magic: '42' })], ...state }).steps[0].intent.magic;
  expect([magic({}), magic({ magic: '0' })]).toEqual(['42', '0']);
});

it.each(['queued', 'sending', 'accepted', 'completed'])(
  'awaits an outstanding close that is %s, even in a hurry',
  (stage) => {
    const close = aRequest({ intent: closeOf('7'), stage, handedAt: stage === 'queued' ? null : ago(4999) });
    expect(plan({ outstanding: [close], retry: 'at_once' })).toEqual({ steps: [], awaited: [close] });
  },
);

it.each([
  ['unknown', 0],
  ['sending', 5000],
  ['accepted', 5000],
])('follows a close that has been %s for %d ms, but only with one of the whole position', (stage, ageMs) => {
  const outstanding = [aRequest({ intent: closeOf('7', 0.5), stage, handedAt: ago(ageMs) })];
  expect(plan({ outstanding }).steps).toMatchObject([{ closesAll: true, intent: { volume: 1 } }]);
  expect(plan({ outstanding, lotLimits: new Map([['7', 0.5]]) })).toEqual({ steps: [], awaited: outstanding });
});

it('follows its own unknown close after a pause, even if it retries no refusal', () => {
  const own = (ageMs) => [{ ...attempt(0, 'unknown'), settledAt: null, createdAt: ago(ageMs) }];
  expect(plan({ retry: 'never', attempts: own(499), outstanding: own(499) })).toMatchObject({
    steps: [],
    followsSoon: true,
  });
  expect(keys({ retry: 'never', attempts: own(500), outstanding: own(500) })).toEqual(['p7:000001']);
});

it.each(['never', 'after_back_off'])('replaces a close that its position outgrew at once, with retry %s', (retry) => {
  const withheld = (reason) => [{ ...attempt(0, 'not_sent'), result: { kind: 'refusal', reason } }];
  expect(keys({ retry, attempts: withheld('position_changed') })).toEqual(['p7:000001']);
  expect(keys({ retry, attempts: withheld('expired') })).toEqual([]);
});

it('retries at once when the last refusal lies ahead, since the clock has been set back', () => {
  expect(keys({ attempts: [attempt(0, 'rejected', -600_000)] })).toEqual(['p7:000001']);
});

it('awaits an attempt that was pending when read, though its claim has gone since', () => {
  const attempts = [attempt(0, 'sending')];
  expect(plan({ attempts })).toEqual({ steps: [], awaited: attempts });
});

it("holds a symbol's later positions behind one that outlasts the round, on a FIFO account only", () => {
  const positions = [aPosition('7', { volume: 150 }), aPosition('8'), aPosition('9', { symbol: 'GBPUSD' })];
  expect(keys({ positions, fifo: true })).toEqual(['p7:000000', 'p9:000000']);
  expect(keys({ positions, fifo: true, attempts: [attempt(0, 'rejected')] })).toEqual(['p9:000000']);
  expect(keys({ positions })).toHaveLength(3);
});

it.each([
  ['never', attempt(0, 'partial'), ['p7:000001']],
  ['never', attempt(0, 'rejected', 60_000), []],
  ['at_once', attempt(0, 'rejected'), ['p7:000001']],
  ['after_back_off', attempt(2, 'rejected', 1999), []],
  ['after_back_off', attempt(2, 'rejected', 2000), ['p7:000003']],
  ['after_back_off', attempt(9, 'presumed', 15_000), ['p7:000010']],
])('retrying %s follows the last attempt (%#)', (retry, last, expected) => {
  expect(keys({ retry, attempts: [last] })).toEqual(expected);
});
