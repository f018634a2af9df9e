import DataLoader from 'dataloader';
import { isDatabaseOutage } from './database.js';

/** So that a statement of the longest rows still fits in MySQL's packet. */
const MAX_GROUP = 200;

/**
 * A write that shares its statement, and so its commit, with all others asked for in the same turn of the event loop.
 * No group waits for another, so one that is stuck holds up only itself.
 *
 * `writeAll` answers for each item in order. If MySQL refuses a group, as for one duplicate key, it has written nothing,
 * and each item is tried by itself. After an outage nothing is tried again, since the group may have committed.
 */
export function grouped<Item, Result>(
  writeAll: (items: readonly Item[]) => Promise<Result[]>,
): (item: Item) => Promise<Result> {
  const writeGroup = async (items: readonly Item[]): Promise<(Result | Error)[]> => {
    try {
      return await writeAll(items);
    } catch (error) {
      if (items.length === 1 || isDatabaseOutage(error)) throw error;
      const alone = (item: Item) => writeAll([item]).catch((failure: unknown) => [failure as Error]);
      return (await Promise.all(items.map(alone))).flatMap<Result | Error>((one) => one);
    }
  };
  const loader = new DataLoader(writeGroup, { cache: false, maxBatchSize: MAX_GROUP, batchScheduleFn: setImmediate });
  return (item) => loader.load(item);
}
