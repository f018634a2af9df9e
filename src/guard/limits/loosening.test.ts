import { expect, it } from 'vitest';
import { loosened } from './loosening.js';

const NOW_MS = Date.parse('2027-03-02T00:00:00Z');
const hours = (from: string, to: string) => [{ days: ['mon'], from, to }];
const blackout = (from: number, to: number) => [
  { from: `2027-03-0${from}T00:00:00.000Z`, to: `2027-03-0${to}T00:00:00.000Z` },
];

it.each([
  ['max_total_lots', 1, 2],
  ['max_spread_points', 0, 1],
  ['allowed_symbols', ['A'], ['A', 'B']],
  ['require_stop', true, false],
  ['max_risk_per_trade', { percent: 1 }, { percent: 2 }],
  ['trading_hours', hours('09:00', '17:00'), hours('09:00', '17:01')],
  ['blackouts', blackout(3, 6), blackout(4, 6)],
  ['flatten_before_weekend', '20:00', '21:00'],
  ['daily_loss', { amount: 100, buffer_percent: 10 }, { amount: 100 }],
  ['daily_loss', { percent: 4 }, { percent: 4, basis: 'equity' }],
  ['daily_loss', { percent: 4 }, { percent: 4, lift_at_reset: true }],
  ['max_drawdown', { percent: 8, trailing: true }, { percent: 8 }],
])('%s is looser from %j to %j, and when it is removed, but not the other way', (name, tight, loose) => {
  const from = (before, after) => loosened({ [name]: before }, { [name]: after }, NOW_MS);
  expect([from(tight, loose), from(tight, undefined)]).toEqual([[name], [name]]);
  expect([from(loose, tight), from(undefined, tight), from(tight, tight)]).toEqual([[], [], []]);
});

it.each([
  [{ daily_loss: { percent: 1 } }, { daily_loss: { amount: 1 } }, ['daily_loss']],
  [{ max_drawdown: { percent: 8 } }, { max_drawdown: { percent: 8, from_balance: 1 } }, ['max_drawdown']],
  [
    { max_entries_per_day: 3 },
    { max_entries_per_day: 3, reset_time: '00:01', zone: 'Asia/Tokyo' },
    ['reset_time', 'zone'],
  ],
  [{ max_total_lots: 3 }, { max_total_lots: 3, zone: 'Asia/Tokyo' }, []],
  [{ blackouts: blackout(1, 2) }, {}, []],
])('from %j to %j loosens %j', (before, after, rules) => {
  expect(loosened(before, after, NOW_MS)).toEqual(rules);
});
