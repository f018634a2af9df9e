import { expect, it } from 'vitest';
import { tradingRulesChanged } from './trading-rules.js';

const news = (action?: string, minutes = 2) => ({ impact: 'high', minutes_before: minutes, minutes_after: 2, action });
const hours = [{ days: ['mon'], from: '09:00', to: '17:00' }];

it.each([
  [{}, { news: [news()], trading_hours: hours, max_total_lots: 1, profit_target: { amount: 1 } }, []],
  [{}, { news: [news('flatten')] }, ['news']],
  [{ news: [news('flatten')] }, { news: [news('flatten'), news('bar_entries', 30)] }, []],
  [{ news: [news('flatten')] }, { news: [news('flatten', 30)] }, ['news']],
  [{ news: [news('flatten')] }, { symbol_currencies: { DE40: ['USD'] } }, ['symbol_currencies']],
  [{ trading_hours: hours }, { outside_hours: 'flatten' }, ['outside_hours']],
  [{ outside_hours: 'flatten' }, { trading_hours: hours }, ['trading_hours']],
  [{}, { on_manual_breach: 'notify' }, []],
  [{}, { on_manual_breach: 'set_stop' }, ['on_manual_breach']],
  [{ on_manual_breach: 'close' }, { max_total_lots: 0.01 }, ['max_total_lots']],
  [{}, { initial_balance: 1000 }, []],
  [{ daily_loss: { percent: 5 } }, { initial_balance: 1000 }, ['initial_balance']],
  [{}, { min_hold_seconds: 600, max_requests_per_day: 10 }, ['min_hold_seconds', 'max_requests_per_day']],
])('adding to %j the limits %j takes the trade scope for %j', (before, added, rules) => {
  expect(tradingRulesChanged(before, { ...before, ...added })).toEqual(rules);
});
