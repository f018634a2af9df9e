import { expect, it } from 'vitest';
import { ranked, withEquity } from './standings.js';
import { resolveSymbol } from './symbols.js';

const ENTRIES = [
  { id: 'a', equity: 120, drawdown: 20 },
  { id: 'b', equity: 104, drawdown: 0 },
  { id: 'c', equity: 120, drawdown: 4 },
  { id: 'd', equity: 90, drawdown: 10 },
];

it.each([
  ['return', '1a 1c 3b 4d'],
  ['return_over_drawdown', '1c 2b 3a 4d'],
])('ranks by %s', (ranking, order) => {
  expect(
    ranked(ENTRIES, { ranking, bankroll: 100 })
      .map(({ rank, entry }) => rank + entry.id)
      .join(' '),
  ).toBe(order);
});

it('keeps the deepest fall, and a curve of bounded length', () => {
  const window = { startsAt: new Date(0), endsAt: new Date(10_000_000) };
  let figures = { equity: 100, peak: 100, drawdown: 0, curve: [[0, 100]] };
  for (let second = 1; second <= 11_000; second++)
    figures = withEquity(figures, { 10: 200, 11: 150 }[second] ?? (second < 10 ? 100 : 190), window, second * 1000);
  expect([figures.drawdown, figures.curve.length]).toEqual([25, 201]);
});

it.each([
  ['FX:eur/usd', ['EURUSD', 'EURUSD.r'], 'EURUSD'],
  ['gold', ['XAUUSDm'], 'XAUUSDm'],
  ['EURUSD', ['EURUSD.r', 'EURUSD.pro'], null],
  ['EUR', ['EURUSD'], null],
  ['/', ['EURUSD'], null],
])('resolves %s among %j to %s', (name, listed, symbol) => {
  expect(resolveSymbol(name, listed).symbol).toBe(symbol);
});
