import { describe, expect, it } from 'vitest';
import { pullKey } from '../../orders/requests/pull-keys.js';
import { anOrder, aRequest } from '../../orders/requests/requests.fixture.js';
import { clockWindows, closedBy } from '../calendar.js';
import { findingOf } from './pull-evidence.js';
import { dueAtMs, hasExpired, intentOf, isPassed, nextAttempt } from './put-back-rules.js';
import { treatmentAt } from './treatment.js';

const MINUTE = 60_000;
const window = (from: number, to: number, action = 'pull_orders', rule = 'news') => ({
  rule,
  action,
  fromMs: from * MINUTE,
  toMs: to * MINUTE,
});

it('gives each night and weekend its whole span, over a clock change', () => {
  const trading_hours = [{ days: ['mon', 'fri'], from: '08:00', to: '17:00' }];
  const limits = { zone: 'Europe/Prague', trading_hours, flatten_before_weekend: '21:00' };
  const atMs = Date.parse('2027-03-27T12:00:00Z');
  const iso = (ms: number) => new Date(ms).toISOString().slice(5, 16);
  expect(clockWindows(limits, atMs, atMs).map(({ rule, fromMs, toMs }) => [rule, iso(fromMs), iso(toMs)])).toEqual([
    ['trading_hours', '03-26T16:00', '03-29T06:00'],
    ['flatten_before_weekend', '03-26T20:00', '03-28T21:00'],
  ]);
});

it.each([
  ['flatten', '16:58:59', undefined],
  ['flatten', '16:59:00', 'trading_hours'],
  ['pull_orders', '16:59:59', undefined],
])('under %s, entries at %s are barred by %s', (outside_hours, time, rule) => {
  const limits = { outside_hours, trading_hours: [{ days: ['mon'], from: '08:00', to: '17:00' }] };
  expect(closedBy(limits, Date.parse(`2027-03-01T${time}Z`))?.rule).toBe(rule);
});

it.each([
  [[window(10, 14, 'flatten')], 8.9, []],
  [[window(10, 14, 'flatten')], 9, ['pull', 'close']],
  [[window(10, 14, 'flatten')], 9.96, ['pull', 'leaveOpen']],
  [[window(10, 14, 'flatten'), window(12, 16, 'flatten')], 11.5, ['pull', 'leaveOpen']],
  [[window(10, 14, 'flatten'), window(11, 99, 'flatten', 'flatten_before_weekend')], 11, ['cancel', 'close']],
  [[window(10, 14, 'flatten', 'blackouts')], 12, ['pull', 'close']],
  [[window(10, 14, 'bar_entries')], 12, []],
])('%j at minute %d asks for %j', (windows, minute, asked) => {
  const treatment = Object.entries(treatmentAt(windows, minute * MINUTE));
  expect(treatment.filter(([, each]) => each).map(([name]) => name)).toEqual(asked);
});

describe('what removed an order', () => {
  const at = new Date(1_000_000);
  const ours = (stage: string, kind?: string) =>
    aRequest({ idempotencyKey: pullKey('1', 0), stage, handedAt: at, result: kind ? { kind } : null });
  const theirs = (stage: string) => aRequest({ idempotencyKey: null, stage, handedAt: at });
  const past = (state: string, afterS = 1) =>
    anOrder('1', { state, volume_current: 1, time_done_msc: at.getTime() + afterS * 1000 });

  it.each([
    ['our cancel', past('canceled'), [ours('completed', 'answer')], 'pulled'],
    ['a history that trails', undefined, [ours('completed', 'answer')], 'not_yet'],
    ['a fill that our cancel came too late for', past('filled'), [ours('completed', 'answer')], 'gone'],
    ['its expiry', past('expired'), [ours('unknown')], 'gone'],
    ['a cancel in MT5', past('canceled'), [ours('rejected', 'answer')], 'gone'],
    ['our unanswered cancel', past('canceled'), [ours('unknown')], 'pulled'],
    ['a cancel long after our unanswered one', past('canceled', 40), [ours('executed', 'evidence')], 'unproven'],
    [
      "our cancel, after its owner's unanswered one",
      past('canceled'),
      [ours('completed', 'answer'), theirs('unknown')],
      'gone',
    ],
  ])('%s', (_cause, order, cancels, finding) => {
    expect(findingOf(order, cancels, (ms) => ms / 1000)).toBe(finding);
  });
});

it.each([
  ['inside its window', [window(10, 14)], 12, 14],
  ['after it', [window(10, 14)], 18, 18],
  ['long after it', [window(10, 14)], 20, undefined],
  ['before one that begins within the lead', [window(10, 14), window(14.5, 30)], 12, 30],
  ['after an outage that the next window covered', [window(10, 14), window(13, 30)], 31, 31],
  ['in a later window, after an outage', [window(10, 14), window(50, 60)], 55, undefined],
  ['once its window is removed', [], 12, 12],
])('an order that was due at minute 14, %s', (_when, windows, minute, due) => {
  const pulled = { backAt: new Date(14 * MINUTE), retryAt: null };
  expect(dueAtMs(pulled, windows, minute * MINUTE)).toBe(due && due * MINUTE);
});

it.each([
  ['buy_limit', 1.1, false],
  ['buy_limit', 1.1001, true],
  ['buy_stop', 1.1002, false],
  ['buy_stop_limit', 1.1001, true],
  ['sell_limit', 1.1001, false],
  ['sell_limit', 1.1, true],
  ['sell_stop', 1.0999, false],
  ['sell_stop', 1.1, true],
])('at 1.1000 / 1.1001 a %s at %d is passed: %s', (type, price_open, passed) => {
  expect(isPassed(anOrder('1', { type, price_open }), { bid: 1.1, ask: 1.1001 })).toBe(passed);
});

it("ends an order for the day at the broker's midnight", () => {
  const order = anOrder('1', { type_time: 'day', time_setup_msc: 90_000_000 });
  expect([172_799, 172_800].map((nowS) => hasExpired(order, nowS))).toEqual([false, true]);
});

it('puts back only the lots that have not filled', () => {
  expect(intentOf(anOrder('1', { type: 'buy_limit', volume_initial: 1, volume_current: 0.4 })).volume).toBe(0.4);
});

it.each([
  ['market_closed', 72, 76],
  ['setback', 0.05, 0.1],
])('gives up after %s in %d to %d hours', (cause, least, most) => {
  let [pulled, nowMs] = [{ attempt: 0, setbacks: 0 }, 0];
  for (let next = nextAttempt(pulled, cause, nowMs); next; next = nextAttempt(pulled, cause, nowMs))
    [pulled, nowMs] = [next, next.retryAt.getTime()];
  expect(nowMs / 3_600_000).toBeGreaterThan(least);
  expect(nowMs / 3_600_000).toBeLessThan(most);
});
