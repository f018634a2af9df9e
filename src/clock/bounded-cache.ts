import { LRUCache } from 'lru-cache';
import { CACHE_CLOCK } from './clock.js';

type Options<Key, Value, Context> = Pick<
  LRUCache.OptionsBase<Key, Value, Context>,
  'ttl' | 'noUpdateTTL' | 'fetchMethod' | 'ignoreFetchAbort'
> & { max: number };

/**
 * Keeps the `max` entries that were used last, and lets them expire by `Clock`. Given a `max` itself, `LRUCache` takes
 * the memory for all entries at once, which is up to 4 MB for an empty cache of 100,000. Given a `maxSize`, it grows.
 */
export class BoundedCache<
  Key extends string,
  Value extends object | string | number | boolean,
  Context = unknown,
> extends LRUCache<Key, Value, Context> {
  constructor({ max, ...options }: Options<Key, Value, Context>) {
    super({ ...options, maxSize: max, sizeCalculation: () => 1, perf: CACHE_CLOCK });
  }
}
