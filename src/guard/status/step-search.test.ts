import fc from 'fast-check';
import { expect, it } from 'vitest';
import { largestPassing } from './step-search.js';

async function search(sizes, limit: number) {
  const tried: number[] = [];
  const found = await largestPassing(sizes, async (size) => {
    tried.push(size);
    return size > limit ? `refused ${size}` : undefined;
  });
  return { ...found, tried };
}

it('finds the largest size and the refusal of the next, from any guess', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 10 }),
      fc.nat(10_000),
      fc.nat(11_000),
      fc.nat(11_000),
      async (least, span, guess, limit) => {
        const most = least + span;
        const { passes, refusal, tried } = await search({ least, most, guess }, limit);
        expect(passes).toBe(limit < least ? undefined : Math.min(limit, most));
        expect(refusal).toBe(limit >= most ? undefined : `refused ${Math.max(least, limit + 1)}`);
        expect(tried.filter((size) => size < least || size > most)).toEqual([]);
        expect(tried.length).toBeLessThanOrEqual(30);
      },
    ),
    { seed: 1, numRuns: 500 },
  ));

it('needs two checks after a right guess, and three where every size is refused', async () => {
  const sizes = { least: 1, most: 10_000, guess: 250 };
  expect((await search(sizes, 250)).tried).toEqual([250, 251]);
  expect((await search(sizes, 0)).tried).toEqual([250, 249, 1]);
});
