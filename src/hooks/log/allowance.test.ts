import { expect, it } from 'vitest';
import { spend } from './allowance.js';

const HOUR_MS = 3_600_000;

it('has room for 2 MB at once and 1 MB a day, and saves up no more than 2 MB', () => {
  const allowance = { wholeAt: new Date(0) };
  const keptAt = (hour: number) =>
    Array.from({ length: 1000 }).filter(() => spend(allowance, 9000, new Date(hour * HOUR_MS))).length;
  expect([0, 0, 12, 36, 35, 1000].map(keptAt)).toEqual([200, 0, 50, 100, 0, 200]);
});
