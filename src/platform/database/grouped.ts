import DataLoader from 'dataloader';
import { Clock } from '../../clock/clock.js';
import { isDatabaseOutage } from './database.js';

/** So that a statement of the longest rows still fits in MySQL's packet. */
const MAX_GROUP = 200;
/** A write waits no longer for the statement before it, so one that is stuck holds up only its own group. */
const MAX_WAIT_MS = 10;

/**
 * A write that shares its statement, and so its commit, with others. It starts in the same turn of the event loop if no
 * statement is running, and otherwise with all the writes that have come by the time that one ends.
 *
 * `writeAll` answers for each item in order. If MySQL refuses a group, as for one duplicate key, it has written nothing,
 * and each item is tried by itself. After an outage nothing is tried again, since the group may have committed.
 */
export function grouped<Item, Result>(
  writeAll: (items: readonly Item[]) => Promise<Result[]>,
): (item: Item) => Promise<Result> {
  let running: Promise<unknown> | undefined;

  const writeEach = async (items: readonly Item[]): Promise<(Result | Error)[]> => {
    try {
      return await writeAll(items);
    } catch (error) {
      if (items.length === 1 || isDatabaseOutage(error)) throw error;
      const alone = (item: Item) => writeAll([item]).catch((failure: unknown) => [failure as Error]);
      return (await Promise.all(items.map(alone))).flatMap<Result | Error>((one) => one);
    }
  };
  const writeGroup = (items: readonly Item[]) => {
    const writing = writeEach(items);
    const end = () => {
      if (running === ended) running = undefined;
    };
    const ended: Promise<void> = writing.then(end, end);
    running = ended;
    return writing;
  };
  const schedule = (start: () => void) => {
    if (!running) setImmediate(start);
    else void Clock.timeout(running, { milliseconds: MAX_WAIT_MS, message: false }).then(() => setImmediate(start));
  };

  const loader = new DataLoader(writeGroup, { cache: false, maxBatchSize: MAX_GROUP, batchScheduleFn: schedule });
  return (item) => loader.load(item);
}
