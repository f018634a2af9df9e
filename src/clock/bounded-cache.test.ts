import { afterEach, expect, it } from 'vitest';
import { BoundedCache } from './bounded-cache.js';
import { Clock, SYSTEM_TIME } from './clock.js';

afterEach(() => Clock.use(SYSTEM_TIME));

it('keeps the entries that were used last, and no more than its limit', () => {
  const cache = new BoundedCache<string, number>({ max: 3 });
  for (const key of ['a', 'b', 'c']) cache.set(key, 1);
  cache.set('c', 2);
  cache.get('a');
  cache.set('d', 3);
  expect(Object.fromEntries(cache.entries())).toEqual({ a: 1, c: 2, d: 3 });
});

it('lets an entry expire by the clock that is in use', () => {
  let nowMs = 1;
  Clock.use({ ...SYSTEM_TIME, monotonicMs: () => nowMs });
  const cache = new BoundedCache<string, number>({ max: 3, ttl: 60_000 });
  cache.set('a', 1);
  nowMs += 60_001;
  expect(cache.get('a')).toBeUndefined();
});

it('takes no memory for entries that it does not have', () => {
  const before = process.memoryUsage().arrayBuffers;
  const cache = new BoundedCache({ max: 1_000_000 });
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(1_000_000);
  expect(cache.size).toBe(0);
});
