import { afterEach, expect, it, vi } from 'vitest';
import { OldRows } from './old-rows.js';

afterEach(() => vi.useRealTimers());

function tableOf(ids: string) {
  const query = async (_: string, [after, below, limit]) =>
    [...ids].flatMap((id) => (id > after && id < below ? { id } : [])).slice(0, limit);
  return new OldRows('t', { query }, { isAccepting: true }, 2);
}

async function offered(table: OldRows, below: string) {
  const batches = [];
  await table.offer(below, async (ids) => batches.push(ids.join('')));
  return batches;
}

it('offers rows in batches as they come of age, and those that stayed only hours later', async () => {
  vi.useFakeTimers();
  const table = tableOf('abcde');
  expect(await offered(table, 'd')).toEqual(['ab', 'c']);
  expect(await offered(table, 'd')).toEqual([]);
  expect(await offered(table, 'e')).toEqual(['d']);
  vi.advanceTimersByTime(6 * 3_600_000);
  expect(await offered(table, 'e')).toEqual(['ab', 'cd']);
});

it('offers a batch again that could not be dropped', async () => {
  const table = tableOf('abc');
  await expect(table.offer('z', () => Promise.reject(new Error('MySQL is away')))).rejects.toThrow();
  expect(await offered(table, 'z')).toEqual(['ab', 'c']);
});
