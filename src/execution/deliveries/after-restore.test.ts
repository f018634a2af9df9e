import { expect, it } from 'vitest';
import { afterRestore } from './after-restore.js';
import { NO_PROGRESS } from './progress.js';

const NOW = new Date();
const restored = (phase: string, instruction: object, progress = {}) =>
  afterRestore({ phase, job: { instruction }, progress: { ...NO_PROGRESS, ...progress }, dueAt: NOW }, NOW);
const strategy = (from: string | undefined, to: string) => ({ action: 'strategy', position: { from, to } });

it.each([
  ['exit', { action: 'close', portion: { kind: 'percent', value: 50 } }],
  ['exit', strategy('long', 'long')],
  ['exit', strategy(undefined, 'long')],
  ['modify', { action: 'modify' }],
  ['kill', { action: 'kill_switch' }],
])('ends what is not safe to do twice: %s of %j', (phase, instruction) => {
  expect(restored(phase, instruction)).toMatchObject({ reason: 'restored', dueAt: null, finishedAt: NOW });
});

it.each([
  ['exit', { action: 'close' }],
  ['exit', { action: 'reverse', side: 'buy' }],
  ['exit', strategy('long', 'flat')],
  ['exit', strategy('long', 'short')],
  ['protect', { action: 'open' }],
  ['entry', { action: 'open' }],
])('lets the rest go on, barred from opening: %s of %j', (phase, instruction) => {
  expect(restored(phase, instruction)).toMatchObject({ dueAt: NOW, job: { barred: { reason: 'restored' } } });
});

it('lets a stored entry expire, and plans a stored close anew', () => {
  const steps = [
    { number: 1, intent: { kind: 'close' }, request: 'req_1' },
    { number: 2, intent: { kind: 'close' } },
    { number: 3, intent: { kind: 'place' }, notAfterMs: Infinity },
  ];
  expect(restored('exit', { action: 'close' }, { steps }).progress.steps).toMatchObject([
    { number: 1 },
    { number: 3, notAfterMs: 0 },
  ]);
});

it('lets an exit of the whole account go on only with what it had found there', () => {
  const job = { instruction: { action: 'close_all' }, wholeAccount: true };
  const withProgress = (progress: object) =>
    afterRestore({ phase: 'exit', job, progress: { ...NO_PROGRESS, ...progress }, dueAt: NOW }, NOW);
  expect(withProgress({})).toMatchObject({ reason: 'restored', dueAt: null });
  expect(withProgress({ gathered: [] })).toMatchObject({ dueAt: NOW });
});
