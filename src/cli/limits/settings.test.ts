import { expect, it } from 'vitest';
import { changesFrom } from './settings.js';

const PRESENT = { daily_loss: { percent: 4, buffer_percent: 10 }, max_total_lots: 2 };

it.each([
  [['max_total_lots=off', 'no_opposite_positions=on'], { max_total_lots: null, no_opposite_positions: true }],
  [['copy_in=off', 'copy_out=No'], { copy_in: false, copy_out: false }],
  [['copy_in=yes', 'copy_out=none'], { copy_in: true, copy_out: null }],
  [['daily_loss.amount=300'], { daily_loss: { amount: 300, buffer_percent: 10 } }],
  [['daily_loss.buffer_percent=off', 'daily_loss.of=initial'], { daily_loss: { percent: 4, of: 'initial' } }],
  [
    ['daily_loss.buffer_percent=off', 'preset=alpha-one'],
    { preset: 'alpha-one', daily_loss: { buffer_percent: null } },
  ],
  [['symbol_currencies.DE40.cash=EUR, USD'], { symbol_currencies: { 'DE40.cash': ['EUR', 'USD'] } }],
  [['min_trading_days={"days":3}'], { min_trading_days: { days: 3 } }],
])('%j asks for %j', (settings, changes) => {
  expect(changesFrom(settings, PRESENT)).toEqual(changes);
});

it('refuses a balance that can be read in two ways', () => {
  expect(() => changesFrom(['initial_balance=100,000'], {})).toThrow('Write 100000');
});
