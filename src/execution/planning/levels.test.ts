import { expect, it } from 'vitest';
import { priceLevels } from '../../trading/levels.js';
import { EURUSD, QUOTE, SPEC } from '../lanes/lanes.fixture.js';
import { pendingPrice, refuseLevels } from './levels.js';

const STRICT = { ...SPEC, stops_level: 50 };

it.each([
  ['buy', 'pips', 25, 1.0975, 1.1025],
  ['sell', 'pips', 25, 1.1025, 1.0975],
  ['buy', 'points', 25, 1.09975, 1.10025],
  ['buy', 'percent', 1, 1.089, 1.111],
  ['sell', 'distance', 0.01, 1.11, 1.09],
  ['buy', 'price', 1.2345649999, 1.23456, 1.23456],
  ['buy', 'percent', 100, -1, 2.2],
] as const)('lays the levels of a %s at 1.1 in %s of %d', (side, unit, value, sl, tp) => {
  expect(priceLevels({ sl: { unit, value }, tp: { unit, value } }, side, 1.1, EURUSD)).toEqual({ sl, tp, rungs: [] });
});

it('snaps to a tick that is coarser than the point', () => {
  const index = { spec: { ...SPEC, digits: 2, point: 0.01, tick_size: 0.25 }, pipSize: 1 };
  expect(priceLevels({ sl: { unit: 'pips', value: 10.1 } }, 'buy', 5000, index)).toEqual({ sl: 4990 });
});

it("gives a ladder's furthest rung to the broker, clears with 0, and leaves alone what is not named", () => {
  const tp = [30, 10, 20].map((value) => ({ unit: 'pips', value, part: value === 30 ? 70 : value }) as const);
  expect(priceLevels({ tp }, 'sell', 1.1, EURUSD)).toMatchObject({
    tp: 1.097,
    rungs: [{ price: 1.099, part: 10 }, { price: 1.098 }],
  });
  expect(priceLevels({ sl: 'clear' }, 'buy', 1.1, EURUSD)).toEqual({ sl: 0 });
});

it.each([
  [[50], { tp: 0, rungs: [{ price: 1.101, part: 50 }] }],
  [
    [30, 30],
    {
      tp: 0,
      rungs: [
        { price: 1.101, part: 30 },
        { price: 1.102, part: 30 },
      ],
    },
  ],
  [
    [33, 33, 33],
    {
      tp: 1.103,
      rungs: [
        { price: 1.101, part: 33 },
        { price: 1.102, part: 33 },
      ],
    },
  ],
])('gives the broker a rung of %j only if the parts are the whole position', (parts, prices) => {
  const tp = parts.map((part, nth) => ({ unit: 'pips', value: 10 * (nth + 1), part }) as const);
  expect(priceLevels({ tp }, 'buy', 1.1, EURUSD)).toEqual(prices);
});

it.each([
  [{ sl: 1.0995, tp: 1.1005 }, 'buy', undefined],
  [{ sl: 0, tp: 0 }, 'buy', undefined],
  [{ sl: 1.09951 }, 'buy', /stop loss .* at least 0.0005 below 1.1/],
  [{ sl: 1.09 }, 'sell', /stop loss .* above/],
  [{ sl: -1 }, 'buy', /no price above 0/],
  [{ tp: 1.09 }, 'buy', /take profit/],
  [{ tp: 1.2, rungs: [{ price: 1.1, part: 50 }] }, 'buy', /first rung/],
] as const)('judges %j on a %s', (prices, side, told) => {
  expect(refuseLevels(prices, side, 1.1, STRICT)?.message).toEqual(told && expect.stringMatching(told));
});

it.each([
  ['buy', 'limit', 10, 1.0991],
  ['buy', 'stop', 10, 1.1011],
  ['sell', 'limit', 10, 1.101],
  ['sell', 'stop_limit', 10, 1.099],
  ['buy', 'limit', 4, expect.objectContaining({ reason: 'invalid_entry' })],
] as const)('prices a %s %s %i pips off', (side, type, value, expected) => {
  expect(pendingPrice({ type, at: { unit: 'pips', value } }, side, QUOTE, { ...EURUSD, spec: STRICT })).toEqual(
    expected,
  );
});
