import fc from 'fast-check';
import { expect, it } from 'vitest';
import { inParts, packDay, unpackDay } from './packed-day.js';
import { NumberReader, writeNumbers } from './whole-numbers.js';

const fillAt = (atMs: number, more = {}) => ({
  ...{ effect: 'charge', at: new Date(atMs), lots: 0, profit: 0, commission: 0, swap: 0, fee: 0 },
  ...more,
});

it('reads back whole numbers of any size and sign', () => {
  const number = fc.oneof(fc.integer({ min: -200, max: 200 }), fc.integer({ min: 1 - 2 ** 52, max: 2 ** 52 - 1 }));
  const check = (numbers: number[]) => {
    const reader = new NumberReader(writeNumbers(numbers));
    expect(numbers.map(() => reader.next())).toEqual(numbers);
    expect(reader.hasMore).toBe(false);
  };
  fc.assert(fc.property(fc.array(number), check), { seed: 1 });
});

it('unpacks a transfer, an open trade, and ended ones with and without R', () => {
  const heading = { symbol: 'US 500', source: 'hook', strategy: 'hok_1:a b' };
  const trade = (result) => ({ lots: 0.29, swap: -0.07, trade: { heading, openedAt: new Date(5000), result } });
  const fills = [
    fillAt(86_400_000, { effect: 'transfer', profit: 50_000_000_000.01 }),
    ...[undefined, { net: -1.1, r: -0.29 }, { net: 0, r: null }].map((result) => fillAt(86_409_999, trade(result))),
  ];
  const booked = { heading, atS: 86_409, openedS: 5, lotParts: 29_000_000, profit: 0, swap: -7 };
  expect(unpackDay(1, packDay(fills, 2))).toMatchObject([
    { heading: 'transfer', atS: 86_400, profit: 5_000_000_000_001, result: undefined },
    { ...booked, result: undefined },
    { ...booked, result: { net: -110, r: -0.29 } },
    { ...booked, result: { net: 0, r: null } },
  ]);
});

it('cuts a busy day into parts, and never within a second', () => {
  const fills = [0, 1000, 1500, 1999, 2000, 3000, 4000].map((atMs) => fillAt(atMs));
  expect(inParts(fills, 2).map((part) => part.map(({ at }) => at.getTime()))).toEqual([
    [0, 1000, 1500, 1999],
    [2000, 3000],
    [4000],
  ]);
});
