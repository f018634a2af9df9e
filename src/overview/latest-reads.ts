import pLimit from 'p-limit';
import { BoundedCache } from '../clock/bounded-cache.js';
import { Clock } from '../clock/clock.js';

/** How long a caller waits for a read. One that takes longer marks its account as slow. */
const PATIENCE_MS = 1500;
/** Reads share the database's connections with trades, so they begin a few at a time. */
const BEGUN_AT_ONCE = 8;
/** A read that takes longer goes on, but lets the next begin. */
const TURN_MS = 100;
const MAX_ACCOUNTS = 10_000;

interface Reads<Value> {
  last?: { value: Value; atMs: number };
  underWay?: Promise<void>;
  failed: boolean;
  isSlow: boolean;
}

/**
 * Keeps each account's latest reading, with at most one read of it under way. Nobody waits for an account that was
 * slow the last time, so a stuck terminal holds up one answer briefly and no later one.
 */
export class LatestReads<Value> {
  private readonly byAccount = new BoundedCache<string, Reads<Value>>({ max: MAX_ACCOUNTS });
  private readonly inTurn = pLimit(BEGUN_AT_ONCE);

  /** `read` gives undefined for a failure. `failed` is about the last read that ended, and `value` is the last good one. */
  async get(account: string, read: () => Promise<Value | undefined>) {
    const reads = this.byAccount.get(account) ?? { failed: false, isSlow: false };
    this.byAccount.set(account, reads);
    reads.underWay ??= this.refresh(reads, read).finally(() => (reads.underWay = undefined));
    if (!reads.isSlow) await within(PATIENCE_MS, reads.underWay);
    const { last, failed } = reads;
    return { value: last?.value, ageMs: last ? Clock.monotonicMs() - last.atMs : Infinity, failed };
  }

  private async refresh(reads: Reads<Value>, read: () => Promise<Value | undefined>): Promise<void> {
    const { reading, atMs } = await this.inTurn(async () => {
      const begun = { atMs: Clock.monotonicMs(), reading: read() };
      await within(TURN_MS, begun.reading);
      return begun;
    });
    const slow = Clock.after(PATIENCE_MS - (Clock.monotonicMs() - atMs), () => (reads.isSlow = true)).unref();
    const value = await reading.finally(() => slow.cancel());
    reads.isSlow = Clock.monotonicMs() - atMs >= PATIENCE_MS;
    reads.failed = value === undefined;
    if (value !== undefined) reads.last = { value, atMs: Clock.monotonicMs() };
  }
}

const within = (milliseconds: number, work: Promise<unknown>) => Clock.timeout(work, { milliseconds, message: false });
