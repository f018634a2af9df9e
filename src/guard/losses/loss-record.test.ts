import { expect, it } from 'vitest';
import { lossGauges } from './gauges.js';
import { advanceRecord } from './loss-record.js';

const LIMITS = { daily_loss: { percent: 5 }, max_drawdown: { percent: 10, trailing: true } };
const DAY_MS = 86_400_000;
const deal = (ticket: number, type: string, profit: number, time_msc = DAY_MS + 1) => ({
  ticket: String(ticket),
  type,
  profit,
  commission: 0,
  swap: 0,
  fee: 0,
  time_msc,
});
const reading = (balance: number, rest = {}) => ({
  balance,
  equity: balance,
  credit: 0,
  deals: [],
  nowMs: DAY_MS + 60_000,
  clock: { offsetS: 0 },
  ...rest,
});
const opened = advanceRecord(null, LIMITS, reading(10_000));
const usedAfter = (seen, unexplainedChange = 'waits', record = opened) =>
  Object.values(
    lossGauges(
      LIMITS,
      advanceRecord(record, LIMITS, seen),
      seen,
      unexplainedChange === 'waits' ? { waitsAtMs: seen.nowMs } : unexplainedChange,
    ),
  ).map(({ used }) => used);
const later = (ms: number, seen) => ({ ...seen, nowMs: seen.nowMs + ms });

it('counts no deposit, withdrawal or credit', () => {
  expect(usedAfter(reading(4000, { deals: [deal(1, 'balance', -6000)] }))).toEqual([0, 0]);
  expect(usedAfter(reading(14_700, { deals: [deal(1, 'sell', -300), deal(2, 'balance', 5000)] }))).toEqual([300, 300]);
  expect(usedAfter(reading(10_000, { equity: 10_900, credit: 1000, deals: [deal(1, 'credit', 1000)] }))).toEqual([
    100, 100,
  ]);
});

it.each([
  ['bonus', 1000],
  ['so_compensation_credit', -1000],
])('books a %s deal at once, though the balance does not move', (type, amount) => {
  const deals = [deal(1, type, amount), deal(2, 'sell', -200)];
  const seen = reading(9800, { equity: 9800 + amount, credit: amount, deals });
  expect(usedAfter(seen)).toEqual([200, 200]);
});

it('counts each deal once', () => {
  const seen = reading(4000, { deals: [deal(1, 'balance', -6000)] });
  expect(usedAfter(seen, 'waits', advanceRecord(opened, LIMITS, seen))).toEqual([0, 0]);
});

it('closes nothing over a fall that no deal explains yet, but opens nothing either, and in the end counts it', () => {
  expect([usedAfter(reading(4000)), usedAfter(reading(4000), 'counts')]).toEqual([
    [0, 0],
    [6000, 6000],
  ]);
  const doubted = advanceRecord(opened, LIMITS, reading(4000));
  expect([29_999, 30_000].map((ms) => usedAfter(later(ms, reading(4000)), 'waits', doubted))).toEqual([
    [0, 0],
    [6000, 6000],
  ]);
});

it('waits as long for a deal however often it looks, and no longer when the clock is set back', () => {
  const looked = Array.from({ length: 5000 }).reduce((record) => advanceRecord(record, LIMITS, reading(4000)), opened);
  expect(usedAfter(reading(4000), 'waits', looked)).toEqual([0, 0]);
  const setBack = later(-50_000, reading(4000));
  expect(usedAfter(later(30_000, setBack), 'waits', advanceRecord(looked, LIMITS, setBack))).toEqual([6000, 6000]);
});

it('takes a deposit whose deal comes late, or never, for no gain', () => {
  const explained = reading(14_990, { deals: [deal(1, 'balance', 5000), deal(2, 'buy', -10)] });
  expect(usedAfter(explained, 'waits', advanceRecord(opened, LIMITS, reading(15_000)))).toEqual([10, 10]);
  expect(
    usedAfter(
      later(600_000, reading(15_000, { equity: 14_990 })),
      'waits',
      advanceRecord(opened, LIMITS, reading(15_000)),
    ),
  ).toEqual([10, 10]);
});

it('has no gauges while the account is empty, and then measures from its first deposit', () => {
  const empty = advanceRecord(null, LIMITS, reading(0));
  const paid = reading(1000, { deals: [deal(1, 'balance', 1000)] });
  expect(lossGauges(LIMITS, empty, reading(0), 'counts')).toEqual({});
  expect(lossGauges(LIMITS, advanceRecord(empty, LIMITS, paid), paid, 'counts')).toMatchObject({
    daily_loss: { left: 50 },
    max_drawdown: { left: 100 },
  });
});

it('does not carry into the day what was closed, unseen, before it', () => {
  const evening = advanceRecord(null, LIMITS, reading(10_000, { equity: 10_600 }));
  const morning = reading(10_600, {
    deals: [deal(1, 'sell', 600)],
    nowMs: 2.2 * DAY_MS,
  });
  expect(usedAfter(morning, 'waits', evening)).toEqual([0, 0]);
});

it("finds the day's opening balance from its deals when the limit is set at noon", () => {
  const record = advanceRecord(
    null,
    LIMITS,
    reading(10_800, { deals: [deal(1, 'buy', -50, 5), deal(2, 'buy', -200), deal(3, 'balance', 1000)] }),
  );
  expect(lossGauges(LIMITS, record, reading(10_800), 'counts').daily_loss).toEqual({
    limit: 500,
    used: 200,
    left: 300,
    floor: 10_500,
    breach_floor: 10_500,
  });
});

it.each([
  ['balance', 100],
  ['equity', 500],
  ['higher', 500],
])('measures from the opening %s, with what floated before a reset that nobody saw', (basis, used) => {
  const limits = { daily_loss: { amount: 1000, basis } };
  const evening = advanceRecord(null, limits, reading(10_000, { equity: 10_400 }));
  const morning = reading(10_000, { equity: 9900, nowMs: 2.2 * DAY_MS });
  expect(lossGauges(limits, advanceRecord(evening, limits, morning), morning, 'counts').daily_loss.used).toBe(used);
});

it('takes a bonus that is booked into the balance for no gain', () => {
  expect(usedAfter(reading(10_800, { deals: [deal(1, 'bonus', 1000), deal(2, 'sell', -200)] }))).toEqual([200, 200]);
});

it.each([
  ['all of the profit', [800, -800], 9000],
  ['part of the profit', [800, -300], 9000],
  ['the profit and some capital', [800, -2800], 7000],
  ['capital, after a loss', [-200, -1000], 8000],
])('after withdrawing %s, the floor has fallen by the capital alone', (_what, [won, moved], floor) => {
  const limits = { max_drawdown: { percent: 10 }, daily_loss: { percent: 10 } };
  const seen = reading(10_000 + won + moved, { deals: [deal(1, 'sell', won), deal(2, 'balance', moved)] });
  const record = advanceRecord(advanceRecord(null, limits, reading(10_000)), limits, seen);
  expect(lossGauges(limits, record, seen, 'counts')).toMatchObject({ max_drawdown: { floor }, daily_loss: { floor } });
});

it("counts profit from `from_balance`, and takes yesterday's for capital of the day", () => {
  const limits = { max_drawdown: { percent: 10, from_balance: 10_000 }, daily_loss: { amount: 500 } };
  const seen = reading(10_000, { deals: [deal(1, 'balance', -800)] });
  const record = advanceRecord(advanceRecord(null, limits, reading(10_800)), limits, seen);
  expect(lossGauges(limits, record, seen, 'counts')).toMatchObject({
    max_drawdown: { floor: 9000, left: 1000 },
    daily_loss: { floor: 9500, left: 500 },
  });
});
