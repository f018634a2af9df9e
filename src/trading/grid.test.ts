import Big from 'big.js';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as grid from './grid.js';

const rules = { volume_min: 0.1, volume_max: 100, volume_step: 0.01 };

describe('rounding', () => {
  it('keeps 0.29 lots, which floats would floor to 0.28', () => {
    expect(Math.floor(0.29 / 0.01)).toBe(28);
    expect(grid.floorToStep(0.29, 0.01)).toBe(0.29);
  });

  it('floors anything between two steps to the lower one', () => {
    fc.assert(
      fc.property(fc.nat(1e7), (thousandths) => {
        expect(grid.floorToStep(thousandths / 1000, 0.01)).toBe(Math.floor(thousandths / 10) / 100);
      }),
    );
  });

  it('snaps a price to the tick, not to the point', () => {
    expect(grid.snapToTick(4987.6, { tick_size: 0.25, digits: 2 })).toBe(4987.5);
    expect(grid.snapToTick(4987.625, { tick_size: 0.25, digits: 2 })).toBe(4987.75);
    expect([grid.isOnGrid(4987.6, 0.25), grid.isOnGrid(0.29, 0.01)]).toEqual([false, true]);
  });

  it('rounds half a cent away from zero, and never to -0', () => {
    expect([1.005, -1.005, -0.001].map((amount) => grid.roundMoney(amount))).toEqual([1.01, -1.01, 0]);
  });

  it('adds, subtracts and averages without float noise', () => {
    expect([grid.sum([0.1, 0.2]), grid.difference(0.3, 0.1)]).toEqual([0.3, 0.2]);
    const fills = [
      { volume: 1, price: 1.1 },
      { volume: 2, price: 1.103 },
    ];
    expect([grid.weightedPrice(fills), grid.weightedPrice([])]).toEqual([1.102, 0]);
  });
});

describe('closing', () => {
  it.each([
    [0.58, 50, 0.29],
    [0.25, 50, 0.12],
    [1, 99, 0.9],
    [0.15, 50, undefined],
    [0.15, 100, 0.15],
  ])('of %d lots, %d percent is %s', (lots, percent, share) => {
    expect(grid.closableShare(lots, percent, rules)).toBe(share);
  });

  it.each([
    [100, 100],
    [250, 100],
    [100.05, 99.95],
  ])('%d lots begins with %d, leaving a rest that can be closed', (lots, first) => {
    expect(grid.nextCloseLots(lots, rules)).toBe(first);
  });
});

it('adds as decimals do, whatever their size and their digits', () => {
  const decimal = fc
    .tuple(fc.oneof(fc.integer(), fc.maxSafeInteger()), fc.integer({ min: 0, max: 8 }))
    .map(([digits, decimals]) => Number(`${digits}e-${decimals}`));
  const property = fc.property(fc.array(decimal, { maxLength: 4 }), (values) => {
    expect(grid.sum(values)).toBe(values.reduce((total, value) => total.plus(value), Big(0)).toNumber());
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect([grid.sum([0.1, 0.2]), grid.difference(100_000.07, 99_999.99)]).toEqual([0.3, 0.08]);
});
