import DataLoader from 'dataloader';

const MAX_KEYS = 500;

/**
 * A look-up by one key that shares its query with all others asked for in the same turn of the event loop.
 * Nothing is cached, and the query starts after the last of them was asked, so each answer is as fresh as its own
 * query's would be. A row can go to several callers, so none may change it.
 */
export function gathered<Row>(
  read: (keys: string[]) => Promise<Row[]>,
  keyOf: (row: Row) => string,
): (key: string) => Promise<readonly Readonly<Row>[]> {
  const loader = new DataLoader<string, Row[]>(
    async (keys) => {
      const found = new Map(keys.map((key): [string, Row[]] => [key, []]));
      for (const row of await read([...found.keys()])) found.get(keyOf(row))?.push(row);
      return keys.map((key) => found.get(key) ?? []);
    },
    { cache: false, maxBatchSize: MAX_KEYS, batchScheduleFn: setImmediate },
  );
  return (key) => loader.load(key);
}
