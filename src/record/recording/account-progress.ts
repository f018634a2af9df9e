/** What one process knows of how current an account's record is, and when to read the history next. Pure. */
import { backOffMs } from '../../platform/back-off.js';
import { TRADED_EVERY_MS } from '../../protocol/feed.js';
import type { Discrepancy } from '../record.entities.js';
import type { Pass, PassEnd } from './history-reader.js';
import { isSameDiscrepancy, SEARCHES } from './reconciling.js';

const AFTER_FAILURE = { firstMs: 2000, maxMs: 300_000 };
const AWAITING_REQUESTS = { firstMs: 2000, maxMs: 60_000 };
/** A host tells of an account only so often, so this soon after its word there may be trades that it has not told of. */
const UNTOLD_MS = TRADED_EVERY_MS + 500;

interface Search {
  /** An index into `SEARCHES`. */
  step: number;
  dueAtMs: number;
  /** Left out if it looks for the start of a trade. */
  seeks?: Discrepancy;
}

/** Times are on the monotonic clock. The methods that end a page return the wait until the next, if one is due. */
export class AccountProgress {
  private pass: { state: Pass; beganAtMs: number; isSearch: boolean } | undefined;
  private changedAtMs = -Infinity;
  /** The record has all that happened before this. */
  private readAtMs = -Infinity;
  /** The last pass, if it left the record differing from the broker in a way that callers are not told of. */
  private doubted: { beganAtMs: number; foundDeals: boolean } | undefined;
  private search: Search | undefined;
  private checkedBalance: number | undefined;
  private failures = 0;
  private waits = 0;

  /** A process that reads only while a caller waits leaves the long searches to one that is a worker. */
  constructor(private readonly isWorker: boolean) {}

  get isInDoubt(): boolean {
    return this.doubted !== undefined && !this.pass;
  }

  noteChange(nowMs: number): void {
    this.changedAtMs = nowMs;
  }

  /** Whether the record has all that happened before `askedAtMs`, as far as this process has heard. */
  isCurrent(askedAtMs: number): boolean {
    return this.readAtMs >= askedAtMs || (!this.doubted && this.readAtMs > this.changedAtMs + UNTOLD_MS);
  }

  /** Not before the first pass has ended, since that has yet to read the balance. */
  differsFrom(balance: number): boolean {
    return this.checkedBalance !== undefined && balance !== this.checkedBalance;
  }

  /** A search keeps to its time, however often callers ask, since it is there to outwait a lagging history. */
  nextPage(nowMs: number): Pass {
    const due = this.search && this.search.dueAtMs <= nowMs ? this.search : undefined;
    const { reachS } = SEARCHES[due?.step ?? 0] ?? SEARCHES[0];
    this.pass ??= { state: { reachS, seeks: due?.seeks }, beganAtMs: nowMs, isSearch: due !== undefined };
    return this.pass.state;
  }

  afterPage(state: Pass, end: PassEnd | undefined, nowMs: number): number | undefined {
    const { beganAtMs = -Infinity, isSearch = false } = this.pass ?? {};
    this.failures = 0;
    this.pass = end ? undefined : { state, beganAtMs, isSearch };
    if (!end) return 0;

    const foundDeals = state.foundDeals === true;
    if (end.isShown) this.readAtMs = beganAtMs;
    // While deals keep coming, no two lists of a terminal agree. What the pass before lacked has come by now.
    else if (foundDeals && this.doubted?.foundDeals) this.readAtMs = this.doubted.beganAtMs;
    this.doubted = end.isShown ? undefined : { beganAtMs, foundDeals };
    this.checkedBalance = end.balance;
    this.waits = end.awaitsRequests ? this.waits + 1 : 0;
    this.search = this.nextSearch(state, isSearch, end.discrepancy, nowMs);

    const waitMs = Math.min(
      (this.search?.dueAtMs ?? Infinity) - nowMs,
      end.awaitsRequests ? backOffMs(AWAITING_REQUESTS, this.waits - 1) : Infinity,
    );
    return waitMs === Infinity ? undefined : Math.max(0, waitMs);
  }

  afterFailure(): number {
    return backOffMs(AFTER_FAILURE, this.failures++);
  }

  private nextSearch(pass: Pass, wasSearch: boolean, seeks: Discrepancy | undefined, nowMs: number) {
    const { search } = this;
    const at = (step: number): Search => {
      const afterMs = this.isWorker || step <= 1 ? SEARCHES[step]?.afterMs : undefined;
      return { step, dueAtMs: nowMs + (afterMs ?? Infinity), seeks };
    };
    if (seeks && search && isSameDiscrepancy(seeks, search.seeks)) return wasSearch ? at(search.step + 1) : search;
    if (seeks) return at(pass.foundDeals ? 0 : 1);
    if (wasSearch && search?.step !== 0) return undefined;
    if (search && !search.seeks) return search;
    return pass.foundHoles ? at(1) : undefined;
  }
}
