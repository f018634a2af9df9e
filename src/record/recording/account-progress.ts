/** What one process knows of how current an account's record is, and when to read the history next. Pure. */
import { isDeepStrictEqual } from 'node:util';
import { backOffMs } from '../../platform/back-off.js';
import { TRADED_EVERY_MS } from '../../protocol/feed.js';
import type { Pass, PassEnd } from './history-reader.js';
import { SEARCHES, type Discrepancy } from './reconciling.js';

const AFTER_FAILURE = { firstMs: 2000, maxMs: 300_000 };
const AWAITING_REQUESTS = { firstMs: 2000, maxMs: 60_000 };
/** A host tells of an account only so often, so this soon after its word there may be trades that it has not told of. */
const UNTOLD_MS = TRADED_EVERY_MS + 500;

/** Times are on the monotonic clock. The methods that end a page return the wait until the next, if one is due. */
export class AccountProgress {
  private pass: { state: Pass; beganAtMs: number } | undefined;
  private changedAtMs = -Infinity;
  /** When the last pass that reached the end of the history began. */
  private readAtMs: number | undefined;
  /** An index into `SEARCHES`. */
  private search = 0;
  /** What the whole history has been searched for in vain. */
  private accepted: Discrepancy | undefined;
  private checkedBalance: number | undefined;
  private failures = 0;
  private waits = 0;

  noteChange(nowMs: number): void {
    this.changedAtMs = nowMs;
  }

  /** Whether the record has all that happened before `askedAtMs`, as far as this process has heard. */
  isCurrent(askedAtMs: number): boolean {
    return this.readAtMs !== undefined && (this.readAtMs > askedAtMs || this.readAtMs > this.changedAtMs + UNTOLD_MS);
  }

  wasCheckedAt(balance: number): boolean {
    return balance === this.checkedBalance;
  }

  nextPage(nowMs: number): Pass {
    this.pass ??= { state: { reachS: (SEARCHES[this.search] ?? SEARCHES[0]).reachS }, beganAtMs: nowMs };
    return this.pass.state;
  }

  afterPage(state: Pass, end: PassEnd | undefined): number | undefined {
    const beganAtMs = this.pass?.beganAtMs ?? -Infinity;
    this.failures = 0;
    this.pass = end ? undefined : { state, beganAtMs };
    if (!end) return 0;

    this.readAtMs = beganAtMs;
    this.waits = end.awaitsRequests ? this.waits + 1 : 0;
    const { checked } = end;
    if (!checked) return this.searchAt(state.foundHoles && this.search === 0 ? 1 : 0);
    this.checkedBalance = checked.balance;
    const isNew = checked.discrepancy && !isDeepStrictEqual(checked.discrepancy, this.accepted);
    if (isNew && this.search + 1 < SEARCHES.length) return this.searchAt(this.search + 1);
    [this.search, this.accepted] = [0, checked.discrepancy];
    return end.awaitsRequests ? backOffMs(AWAITING_REQUESTS, this.waits - 1) : undefined;
  }

  afterFailure(): number {
    return backOffMs(AFTER_FAILURE, this.failures++);
  }

  private searchAt(search: number): number | undefined {
    this.search = search;
    return SEARCHES[search]?.afterMs;
  }
}
