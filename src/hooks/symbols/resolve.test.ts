import { expect, it } from 'vitest';
import { matchTicker } from './resolve.js';

const refused = (reason: string, naming: string) => ({ reason, message: expect.stringContaining(naming) });

// A name in brackets is listed but cannot be traded.
it.each([
  ['EURUSD', 'EURUSDm EURUSD', 'EURUSD'],
  ['eurusd', 'EURUSDm GBPUSDm', 'EURUSDm'],
  ['EURUSD', 'EURUSD.pro', 'EURUSD.pro'],
  ['EURUSD', '(EURUSD) EURUSD#', 'EURUSD#'],
  ['EURUSD', 'EURUSDm EURUSD.pro', refused('ambiguous_symbol', 'EURUSDm or EURUSD.pro')],
  ['BTCUSDT', 'BTCUSD', refused('unknown_symbol', 'It has BTCUSD')],
  ['BTCUSD', 'BTCUSDT BTCUSDC', refused('unknown_symbol', 'BTCUSDT')],
  ['US30', 'US300 US30-MAR26', refused('unknown_symbol', 'set_symbol_map')],
  ['NQ1!', 'EURUSD', refused('unknown_symbol', 'list_broker_symbols')],
])('matches %s among %s', (ticker, names, expected) => {
  const catalogue = names
    .split(' ')
    .map((name) => ({ name: name.replace(/[()]/g, ''), trade_mode: name.startsWith('(') ? 0 : 4 }));
  expect(matchTicker(ticker, catalogue)).toEqual(expected);
});
