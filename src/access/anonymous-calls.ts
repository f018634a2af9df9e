/** Keeps callers without a valid credential from using up the process and the database's connections. */
import pLimit from 'p-limit';
import { BoundedCache } from '../clock/bounded-cache.js';
import { Clock } from '../clock/clock.js';
import { batched, batchedOneAtATime } from '../platform/database/batched.js';
import { ApiError } from '../platform/errors.js';

const MAX_PROVED = 10_000;
const MAX_WAITING_FOR_TURN = 5000;
const MAX_HELD_IN_GROUP = 10_000;
const PAUSE_MS = 2;

/** Each group has a queue and a rate limit of its own, so that a flood of one kind keeps nobody from signing in. */
const ROUTE_GROUPS = {
  health: /^\/health\//,
  metrics: /^\/metrics$/,
  pages: /^\/(app(\/|$)|$)/,
  oauth: /^\/(oauth|\.well-known)\//,
  signIn: /^\/v1\/(session$|links\/)/,
};
export type RouteGroup = keyof typeof ROUTE_GROUPS | 'api';

export function routeGroupOf(path: string): RouteGroup {
  return (
    (Object.keys(ROUTE_GROUPS) as (keyof typeof ROUTE_GROUPS)[]).find((group) => ROUTE_GROUPS[group].test(path)) ??
    'api'
  );
}

/**
 * Lets calls go on one at a time, from each route group in turn. A refusal is cheap, but a thousand connections that each get
 * theirs at once ask again at once, and every step of a trade then waits behind a thousand refusals. The pause is a
 * timer, so the busier the process is, the fewer go on.
 */
export class AnonymousCallThrottle {
  private readonly queues = new Map<RouteGroup, (() => void)[]>();
  private isRunning = false;

  wait(group: RouteGroup): Promise<void> {
    const queue = this.queues.get(group) ?? [];
    if (queue.length >= MAX_HELD_IN_GROUP) return Promise.resolve();
    return new Promise((resolve) => {
      queue.push(resolve);
      this.queues.set(group, queue);
      if (!this.isRunning) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    // A queue that is set again goes to the end of the map, where this loop comes to it once more.
    for (const [group, queue] of this.queues) {
      queue.shift()?.();
      this.queues.delete(group);
      if (queue.length > 0) this.queues.set(group, queue);
      await Clock.sleep(PAUSE_MS);
    }
    this.isRunning = false;
  }
}

/** Runs two pieces of work at a time, so that together they hold two of the database's connections. */
export function twoAtATime(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const turns = pLimit(2);
  const busy = () =>
    new ApiError('engine_busy', 'Too many calls without a credential are waiting.', { retryAfterS: 2 });
  return (work) => (turns.pendingCount < MAX_WAITING_FOR_TURN ? turns(work) : Promise.reject(busy()));
}

/**
 * Looks a credential up by its hash, in MySQL every time. Those that this process has not seen work share one query at
 * a time, so any number of made-up ones hold one connection, and a real one among them waits for a query or two.
 */
export function credentialLookup<Row>(
  read: (hashes: string[]) => Promise<Row[]>,
  hashOf: (row: Row) => string,
): (hash: string) => Promise<readonly Readonly<Row>[]> {
  const [atOnce, inTurn] = [batched(read, hashOf), batchedOneAtATime(read, hashOf)];
  const proved = new BoundedCache<string, true>({ max: MAX_PROVED });
  return async (hash) => {
    const rows = await (proved.has(hash) ? atOnce : inTurn)(hash);
    if (rows.length > 0) proved.set(hash, true);
    else proved.delete(hash);
    return rows;
  };
}
