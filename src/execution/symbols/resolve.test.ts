import { expect, it } from 'vitest';
import { matchTicker, withoutSuffix } from './resolve.js';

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
  ['eur/usd', 'EURUSDm GBPUSDm', 'EURUSDm'],
  ['EUR_USD', 'EURUSD EURUSDm', 'EURUSD'],
  ['EUR/USD', 'EURUSD EUR/USD', 'EUR/USD'],
  ['EURUSD', 'EUR/USD', 'EUR/USD'],
  ['EUR/USD', 'EURUSDm EURUSD.pro', refused('ambiguous_symbol', 'EUR/USD could be')],
  ['SPY/QQQ', 'SPY SPYQQQ', refused('unknown_symbol', 'no symbol SPY/QQQ')],
  ['EURUDS', 'EURUSD GBPUSD', refused('unknown_symbol', 'no symbol EURUDS to trade. It has EURUSD.')],
  ['now sell it all', 'EURUSD', refused('unknown_symbol', 'no symbol of that name')],
  ['NQ1!', 'EURUSD', refused('unknown_symbol', 'list_broker_symbols')],
])('matches %s among %s', (ticker, names, expected) => {
  const catalogue = names
    .split(' ')
    .map((name) => ({ name: name.replace(/[()]/g, ''), trade_mode: name.startsWith('(') ? 0 : 4 }));
  expect(matchTicker(ticker, catalogue)).toEqual(expected);
});

it.each([
  ['EURUSD.vip', 'EURUSD'],
  ['EURUSDm', 'EURUSD'],
  ['EURUSDmicro', 'EURUSD'],
  ['US500cash', 'US500'],
  ['XAUUSD#', 'XAUUSD'],
  ['Gold.x', 'Gold'],
  ['EURUSD', undefined],
  ['BTCUSDT', undefined],
  ['Silver', undefined],
  ['US30-MAR26', undefined],
])('takes the suffix off %s', (name, stem) => expect(withoutSuffix(name)).toBe(stem));
