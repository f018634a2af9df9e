import Big from 'big.js';
import { expect, it } from 'vitest';
import { costsOf, distanceEarning, openingRateOf } from './break-even.js';

const HELD = { symbol: 'EURUSD', volume: 2, swap: 0 };

it.each([
  ['both sides as the account has paid them', {}, 3.5, { EURUSD: { closing: 3.5 } }, 14],
  ['only the opening where closes are free', {}, 7, { EURUSD: { closing: 0 } }, 14],
  ['the same again where nothing has been closed yet', {}, 3.5, {}, 14],
  ['unless another symbol shows that closes are free', {}, 7, { GBPUSD: { opening: 7, closing: 0 } }, 14],
  ['a broker that charges on closing only', {}, 0, { GBPUSD: { opening: 0, closing: 7 } }, 14],
  ["nothing of another symbol's on one that is free", {}, 0, { GBPUSD: { opening: 3, closing: 3 } }, 0],
  ["the account's rate while its own deal trails", {}, undefined, { EURUSD: { opening: 4, closing: 0 } }, 8],
  ['swap', { swap: -5.5 }, 7, { EURUSD: { closing: 0 } }, 19.5],
  ['no less than nothing when swap was earned', { swap: 30 }, 7, { EURUSD: { closing: 0 } }, 0],
  ['each part of a cent as a cent', { volume: 0.01 }, 3.1, { EURUSD: { closing: 3.1 } }, 0.08],
])('counts %s', (_, position, openingRate, known, costs) => {
  expect(costsOf({ ...HELD, ...position }, openingRate, new Map(Object.entries(known))).toNumber()).toBe(costs);
});

it('takes the opening rate from commission and fees, and not from an overnight reopening', () => {
  const deal = { symbol: 'EURUSD', entry: 'in', volume: 2, commission: -6, fee: -1, reason: 'expert' };
  expect(openingRateOf(HELD, [deal, { ...deal, commission: 0, fee: 0, reason: 'other' }])).toBe(3.5);
});

it.each([
  [14, 0.00007],
  [14.01, 0.00008],
])('earns %d in whole ticks', (costs, distance) => {
  expect(distanceEarning(Big(costs), Big(0.001), Big(200), 0.00001).toNumber()).toBe(distance);
});
