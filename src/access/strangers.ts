/** What keeps callers who have proved no credential from using up the process and the database's connections. */
import { LRUCache } from 'lru-cache';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { gathered, gatheredInTurn } from '../platform/database/gathered.js';
import { ApiError } from '../platform/errors.js';

const MAX_PROVED = 10_000;
const MAX_WAITING_FOR_TURN = 5000;
const PACE = { perSecond: 250, burst: 250, longestWaitMs: 2000, maxWaiting: 10_000 };

/** Each area has a pace and a rate limit of its own, so that a flood of one kind keeps nobody from signing in. */
const AREAS = {
  health: /^\/health\//,
  metrics: /^\/metrics$/,
  pages: /^\/(app(\/|$)|$)/,
  oauth: /^\/(oauth|\.well-known)\//,
  signIn: /^\/v1\/(session$|links\/)/,
};
export type Area = keyof typeof AREAS | 'api';

export function areaOf(path: string): Area {
  return (Object.keys(AREAS) as (keyof typeof AREAS)[]).find((area) => AREAS[area].test(path)) ?? 'api';
}

/**
 * Spaces calls out. A refusal is cheap, but a thousand connections that each get theirs at once ask again at once, and
 * every step of a trade then waits behind a thousand refusals. A call that is held costs nothing.
 */
export class Pace {
  private nextAtMs = -Infinity;
  private waiting = 0;

  /** How long to hold a call that comes now. */
  delayMs(nowMs: number): number {
    const gapMs = 1000 / PACE.perSecond;
    const earliestMs = Math.max(this.nextAtMs + gapMs, nowMs - (PACE.burst - 1) * gapMs);
    this.nextAtMs = Math.min(earliestMs, nowMs + PACE.longestWaitMs);
    return Math.max(0, this.nextAtMs - nowMs);
  }

  async wait(): Promise<void> {
    const delayMs = this.delayMs(performance.now());
    if (delayMs === 0 || this.waiting >= PACE.maxWaiting) return;
    this.waiting++;
    await sleep(delayMs);
    this.waiting--;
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
  const [atOnce, inTurn] = [gathered(read, hashOf), gatheredInTurn(read, hashOf)];
  const proved = new LRUCache<string, true>({ max: MAX_PROVED });
  return async (hash) => {
    const rows = await (proved.has(hash) ? atOnce : inTurn)(hash);
    if (rows.length > 0) proved.set(hash, true);
    else proved.delete(hash);
    return rows;
  };
}
