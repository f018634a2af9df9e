import { expect, it } from 'vitest';
import { chartWindow, clockInWords } from './chart-window';

it.each([
  [20, '', { timeframe: 'M1', to: '1000900', limit: 46 }],
  [4 * 3600, '', { timeframe: 'M5', to: '1004500', limit: 93 }],
  [4 * 3600, 'M1', { timeframe: 'M1', to: '1000900', limit: 285 }],
  [5 * 86_400, 'M1', { timeframe: 'H4', to: '1216000', limit: 75 }],
])('covers a trade of %i s, when asked for "%s"', (lastedS, wanted, query) => {
  expect(chartWindow({ lastedS, endedS: 1_000_000 }, wanted).query).toEqual(query);
});

it("says how the broker's clock differs, to the quarter hour", () => {
  expect(clockInWords(2 * 3_600_000 + 59_000)).toContain('2 h ahead of yours');
  expect(clockInWords(-3.5 * 3_600_000 + 59_000)).toContain('3.5 h behind yours');
});
