import { expect, it } from 'vitest';
import { similarNames } from './spelling.js';

it.each([
  ['eur/usd', ['EURUSD', 'EURUSD.r']],
  ['OANDA:XAUUSD', ['XAUUSD']],
  ['aapl', ['#AAPL']],
  ['gold', ['XAUUSD']],
  ['COPPER', []],
  ['-', []],
])('%s may stand for %j', (typed, names) => {
  expect(similarNames(typed, ['EURUSD.r', 'EURUSD', 'XAUUSD', '#AAPL', 'A'])).toEqual(names);
});
