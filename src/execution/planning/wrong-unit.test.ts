import { expect, it } from 'vitest';
import { SPEC } from '../lanes/lanes.fixture.js';
import { refuseUnitOfEntry, refuseUnitOfLevels } from './wrong-unit.js';

const market = (from: number, pipSize: number, digits: number) => ({
  from,
  instrument: { pipSize, spec: { ...SPEC, digits, point: Number(`1e-${digits}`), tick_size: Number(`1e-${digits}`) } },
});
const MARKETS = {
  gold: market(2400, 0.1, 2),
  euro: market(1.1, 0.0001, 5),
  yen: market(150, 0.01, 3),
  coin: market(60_000, 1, 2),
};
const wording = { advice: { wrongUnit: 'Check its unit.', wrongDefaultUnit: 'Change `units`.' } };
const GOLD = { ...MARKETS.gold, wording };
const stated = (unit: string, value: number) => ({ unit, value });
const bare = (unit: string, value: number) => ({ unit, value, defaultUnit: true });

it.each([
  [
    'gold',
    'buy',
    { sl: bare('pips', 2392.5) },
    /2392.5, is read as pips and lies 10% below .* Is it a price\?.*`units`/,
  ],
  ['gold', 'sell', { sl: stated('pips', 2410) }, /Is it a price\? Check its unit/],
  [
    'gold',
    'buy',
    {
      tp: [
        { ...stated('pips', 50), part: 50 },
        { ...stated('pips', 2450), part: 50 },
      ],
    },
    /take profit, 2450/,
  ],
  ['gold', 'buy', { sl: bare('price', 25) }, /25, is read as a price and lies 99% below .* such as pips/],
  ['gold', 'sell', { tp: stated('price', 50) }, /take profit, 50/],
  ['gold', 'buy', { sl: stated('distance', 2392.5) }, /read as a distance/],
  ['euro', 'buy', { sl: stated('pips', 1.095) }, /Is it a price/],
  ['euro', 'sell', { sl: stated('price', 25) }, /such as pips/],
  ['yen', 'buy', { sl: bare('pips', 149.5) }, /Is it a price/],
  ['coin', 'sell', { sl: bare('pips', 60_500) }, /Is it a price/],
  ['gold', 'buy', { sl: bare('pips', 75), tp: bare('price', 2500) }, undefined],
  ['yen', 'buy', { sl: bare('pips', 150), tp: stated('pips', 151.5) }, undefined],
  ['euro', 'buy', { sl: bare('percent', 1.09), tp: stated('pips', 1) }, undefined],
  ['coin', 'buy', { sl: stated('percent', 40), tp: stated('price', 200_000) }, undefined],
])('on %s, judges a %s with %j', (name, side, levels, told) => {
  const { from, instrument } = MARKETS[name];
  expect(refuseUnitOfLevels(levels, side, { from }, { instrument, wording })?.message).toEqual(
    told && expect.stringMatching(told),
  );
});

it('takes any stop between the entry and a price that has run far from it', () => {
  const prices = { from: 2400, other: 24_000 };
  expect(refuseUnitOfLevels({ sl: stated('price', 9000) }, 'buy', prices, GOLD)).toBeUndefined();
});

it("judges a pending order's distance too", () => {
  const reasonOf = (at) => refuseUnitOfEntry(at, 'sell', 2400, GOLD)?.reason;
  expect([bare('pips', 2392.5), bare('price', 25), bare('pips', 50), bare('price', 2000)].map(reasonOf)).toEqual([
    'invalid_entry',
    'invalid_entry',
    undefined,
    undefined,
  ]);
});
