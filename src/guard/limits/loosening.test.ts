import { expect, it } from 'vitest';
import { loosened } from './loosening.js';

const NOW_MS = Date.parse('2027-03-02T00:00:00Z');
const hours = (from: string, to: string) => [{ days: ['mon'], from, to }];
const blackout = (from: number, to: number) => [
  { from: `2027-03-0${from}T00:00:00.000Z`, to: `2027-03-0${to}T00:00:00.000Z` },
];
const news = (fields = {}) => [{ impact: 'medium', minutes_before: 5, minutes_after: 5, ...fields }];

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
  ['max_drawdown', { percent: 8, trailing: 'balance' }, { percent: 8, trailing: 'balance', lock_at_initial: true }],
  ['max_drawdown', { percent: 8, on_payout: 'keep' }, { percent: 8 }],
  ['max_drawdown', { percent: 8, highest: 2 }, { percent: 8, highest: 1 }],
  ['blackouts', blackout(3, 6), [{ ...blackout(3, 6)[0], action: 'bar_entries' }]],
  ['news', news(), news({ impact: 'high' })],
  ['news', news(), news({ minutes_before: 4 })],
  ['news', news(), news({ minutes_after: 4 })],
  ['news', news({ action: 'flatten' }), news()],
  ['max_open_risk', { amount: 1 }, { amount: 2 }],
  ['no_opposite_positions', true, false],
  ['pause_after_losses', { losses: 2 }, { losses: 3 }],
  ['pause_after_losses', { losses: 2, minutes: 60 }, { losses: 2, minutes: 30 }],
  ['min_hold_seconds', 60, 30],
  ['max_requests_per_day', 1000, 2000],
  ['on_manual_breach', 'close', 'set_stop'],
  ['profit_target', { percent: 5 }, { percent: 10 }],
  ['min_trading_days', { days: 4 }, { days: 3 }],
  ['min_trading_days', { days: 3, min_profit: { percent: 1 } }, { days: 3, min_profit: { percent: 0.5 } }],
  ['best_day', { percent: 40 }, { percent: 50 }],
  ['best_day', { percent: 40 }, { percent: 40, of: 'winning_days' }],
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

const DRAWDOWN = { max_drawdown: { percent: 8, trailing: 'balance', on_payout: 'keep' } };
const MAPPED = { news: news(), symbol_currencies: { DE40: ['EUR'] } };

it.each([
  [DRAWDOWN, { initial_balance: 1000 }, true],
  [DRAWDOWN, { started_at: '2027-03-01T00:00:00.000Z' }, true],
  [DRAWDOWN, { max_drawdown: { ...DRAWDOWN.max_drawdown, trailing: 'equity' } }, true],
  [DRAWDOWN, { max_drawdown: { ...DRAWDOWN.max_drawdown, on_payout: 'restart' } }, true],
  [{ max_drawdown: { percent: 8, trailing: true } }, { max_drawdown: { percent: 8, trailing: 'equity' } }, false],
  [{ max_drawdown: { percent: 8, trailing: 'day_end_balance' } }, { reset_time: '01:00' }, true],
  [{ max_requests_per_day: 100 }, { zone: 'Asia/Tokyo' }, true],
  [{ daily_loss: { percent: 5 } }, { daily_loss: { percent: 5, of: 'initial' } }, true],
  [{ daily_loss: { percent: 5 } }, { initial_balance: 1000 }, false],
  [{ daily_loss: { percent: 5, of: 'initial' }, initial_balance: 1000 }, { initial_balance: 1500 }, true],
  [{ pause_after_losses: { losses: 2 } }, { pause_after_losses: { losses: 2, minutes: 5 } }, true],
  [{ trading_hours: hours('09:00', '17:00') }, { outside_hours: 'bar_entries' }, true],
  [{ trading_hours: hours('09:00', '17:00') }, { outside_hours: 'flatten' }, false],
  [{ profit_target: { amount: 1 } }, { best_day: { percent: 10 } }, true],
  [{ profit_target: { amount: 1 }, min_trading_days: { days: 3 } }, { min_trading_days: { days: 30 } }, true],
  [MAPPED, { symbol_currencies: { DE40: ['USD'] } }, true],
  [MAPPED, { symbol_currencies: { DE40: ['EUR'], EURUSD: [] } }, true],
  [MAPPED, { symbol_currencies: undefined }, true],
  [MAPPED, { symbol_currencies: { DE40: ['EUR', 'USD'] } }, false],
])('under %j, setting %j loosens: %j', (before, change, isLooser) => {
  expect(loosened(before, { ...before, ...change }, NOW_MS)).toEqual(isLooser ? Object.keys(change) : []);
});

it("takes a label for looser if it is another programme's, or that of a phase whose rules are not set", () => {
  const from_preset = { id: 'ftmo-2-step', name: 'FTMO 2-Step', phase: '1', as_of: '2026-12-29' };
  const before = { from_preset, profit_target: { percent: 10 }, min_trading_days: { days: 4 } };
  const withLabel = (label, rules = {}) =>
    loosened(before, { ...before, ...rules, from_preset: label && { ...from_preset, ...label } }, NOW_MS);
  for (const label of [{ phase: 'funded' }, { id: 'ftmo-2-step-swing' }, undefined])
    expect(withLabel(label)).toEqual(['from_preset']);
  expect([withLabel({}), withLabel({ phase: '2' }, { profit_target: { percent: 5 } })]).toEqual([[], []]);
});
