import fc from 'fast-check';
import { expect, it } from 'vitest';
import { narrowedEndS } from './history-range.js';

const NOW_S = 1_800_000_000;

async function narrow(timesS: number[], fromS: number, first: number) {
  const within = (endS: number) => timesS.filter((timeS) => timeS >= fromS && timeS <= endS).length;
  let counts = 0;
  const endS = await narrowedEndS({ fromS, toS: NOW_S, first }, async (toS) => (counts++, within(toS)));
  return { endS, counts, within };
}

it('leaves a short range as it is, after one count', async () => {
  expect(await narrow([NOW_S - 9, NOW_S - 1], 0, 200)).toMatchObject({ endS: NOW_S, counts: 1 });
});

it('keeps the first records, and many more only if they share a second', async () => {
  const bursts = fc.array(fc.tuple(fc.integer({ min: 0, max: NOW_S }), fc.integer({ min: 1, max: 40 }), fc.boolean()));
  const check = async (drawn, fromS: number, first: number) => {
    const timesS = drawn.flatMap(([atS, length, atOnce]) => Array.from({ length }, (_, n) => (atOnce ? atS : atS - n)));
    const { endS, counts, within } = await narrow(timesS, fromS, first);
    expect(within(endS)).toBeGreaterThanOrEqual(Math.min(first, within(NOW_S)));
    expect(within(endS) <= 3 * first || within(endS - 1) < first).toBe(true);
    expect(counts).toBeLessThanOrEqual(32);
  };
  await fc.assert(fc.asyncProperty(bursts, fc.nat(NOW_S), fc.integer({ min: 1, max: 20 }), check), { seed: 1 });
});
