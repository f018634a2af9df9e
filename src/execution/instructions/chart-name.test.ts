import { expect, it } from 'vitest';
import { mapName } from './chart-name.js';

it.each([
  [' oanda : eur/usd', 'OANDA:EURUSD'],
  ['EUR / USD', 'EURUSD'],
  ['BTC-USDT', 'BTCUSDT'],
  ['CME_DL:NQ1!', 'CME:NQ1!'],
  ['OIL-MAR', 'OIL-MAR'],
  ['EURUSD/GBP', 'EURUSD/GBP'],
])('knows %s as %s', (typed, name) => {
  expect(mapName(typed)).toBe(name);
});
