import DataLoader from 'dataloader';
import pLimit from 'p-limit';
import { ApiError } from '../errors.js';

const MAX_KEYS = 500;
const MAX_QUERIES_IN_LINE = 100;

/**
 * A look-up by one key that shares its query with all others asked for in the same turn of the event loop.
 * Nothing is cached, and the query starts after the last of them was asked, so each answer is as fresh as its own
 * query's would be. A row can go to several callers, so none may change it.
 */
export function batched<Row>(
  read: (keys: string[]) => Promise<Row[]>,
  keyOf: (row: Row) => string,
  schedule: (start: () => void) => void = setImmediate,
): (key: string) => Promise<readonly Readonly<Row>[]> {
  const loader = new DataLoader<string, Row[]>(
    async (keys) => {
      const found = new Map(keys.map((key): [string, Row[]] => [key, []]));
      for (const row of await read([...found.keys()])) found.get(keyOf(row))?.push(row);
      return keys.map((key) => found.get(key) ?? []);
    },
    { cache: false, maxBatchSize: MAX_KEYS, batchScheduleFn: schedule },
  );
  return (key) => loader.load(key);
}

/** Like `batched`, but with one query at a time: the keys that are asked for while it runs share the next. */
export function batchedOneAtATime<Row>(
  read: (keys: string[]) => Promise<Row[]>,
  keyOf: (row: Row) => string,
): (key: string) => Promise<readonly Readonly<Row>[]> {
  const turns = pLimit(1);
  const load = batched(
    (keys) => turns(read, keys),
    keyOf,
    (start) => setImmediate(() => void turns(start)),
  );
  const busy = () => new ApiError('engine_unavailable', 'MySQL is not keeping up. Try again.', { retryAfterS: 2 });
  return (key) => (turns.pendingCount < MAX_QUERIES_IN_LINE ? load(key) : Promise.reject(busy()));
}
