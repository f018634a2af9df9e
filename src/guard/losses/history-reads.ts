import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import type { Limits, LossRecord } from '../../trading/limits.js';
import { historyMarkOf, needsHistory } from './challenge.js';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 300_000;

const markOf = (limits: Limits) => JSON.stringify(historyMarkOf(limits));

/** Spaces out the reads of a whole history that fails or does not add up. New limits are tried at once. */
export class HistoryReads {
  private readonly failed: BoundedCache<string, { mark: string; dueMs: number; pauseMs: number }>;

  constructor(maxAccounts: number) {
    this.failed = new BoundedCache({ max: maxAccounts });
  }

  isDue(account: string, limits: Limits, record: LossRecord | null): boolean {
    if (!needsHistory(limits, record)) return false;
    const last = this.failed.get(account);
    return last?.mark !== markOf(limits) || Clock.monotonicMs() >= last.dueMs;
  }

  note(account: string, limits: Limits, hasFailed: boolean): void {
    const [last, mark] = [this.failed.get(account), markOf(limits)];
    const pauseMs = last?.mark === mark ? Math.min(last.pauseMs * 2, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
    this.failed.set(account, hasFailed ? { mark, pauseMs, dueMs: Clock.monotonicMs() + pauseMs } : undefined);
  }
}
