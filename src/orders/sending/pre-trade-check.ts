import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { extensionPoint, Extensions, type MethodOf } from '../../platform/extensions.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { Breach } from '../../trading/limits.js';
import type { Ticket } from '../../trading/records.js';
import type { RiskClearance } from '../requests/hand-over.js';
import { needsInspection } from '../requests/needs-inspection.js';
import type { StoredRequest } from '../requests/request.entity.js';

/**
 * The guard's verdict. It is empty for a request that needs no check, and has no clearance for a change that can only
 * tighten a stop.
 */
export interface Inspection {
  breach?: Breach;
  clearance?: RiskClearance;
  /** The trade as the guard judged it, which is how it has to go out. */
  intent?: TradeIntent;
}

/** What a live run would have done by the time of its entry. */
export interface DryRun {
  /** Lots, by the position's identifier. */
  closed: ReadonlyMap<Ticket, number>;
  cancelled: ReadonlySet<Ticket>;
  /** How many partial closes the entry's own ladder has. */
  rungs: number;
}

export interface Preview {
  breach?: Breach;
  intent: TradeIntent;
}

/** Checks a request against its account's limits. The method returns undefined for an account without limits. */
export const InspectsRequests =
  extensionPoint<(request: StoredRequest) => Promise<Inspection | undefined>>('InspectsRequests');

/** The same check for a dry run. */
export const PreviewsTrades =
  extensionPoint<(account: Account, intent: TradeIntent, dry?: DryRun) => Promise<Preview>>('PreviewsTrades');

/** A check that was begun longer ago than this when its request's turn comes is made again. */
const EARLY_CHECK_GOOD_MS = 25;

interface EarlyCheck {
  request: string;
  beganMs: number;
  /** Undefined if it failed, or found no limits. */
  inspection: Promise<Inspection | undefined>;
}

const isFresh = (check?: EarlyCheck) =>
  check !== undefined && Clock.monotonicMs() - check.beganMs <= EARLY_CHECK_GOOD_MS;

/** Calls the guard before a request is sent. */
@Injectable()
export class PreTradeCheck implements OnModuleInit {
  preview!: MethodOf<typeof PreviewsTrades>;
  private checkLimits!: MethodOf<typeof InspectsRequests>;
  /**
   * The accounts that are known to have limits. Others skip the guard: if one has limits after all, its hand-over fails
   * and it is added here.
   */
  private readonly guarded = new BoundedCache<string, true>({ max: 100_000 });
  /** By account. */
  private readonly early = new BoundedCache<string, EarlyCheck>({ max: 1000 });

  constructor(private readonly extensions: Extensions) {}

  onModuleInit(): void {
    this.checkLimits = this.extensions.one(InspectsRequests);
    this.preview = this.extensions.one(PreviewsTrades);
  }

  expectLimitsOn(account: string): void {
    this.guarded.set(account, true);
  }

  /**
   * For a new order with nothing ahead of it: it is checked while it is being stored and queued. That is as safe as a
   * later check, since its hand-over fails if the limits have changed or another entry has gone out since.
   */
  begin(request: StoredRequest): void {
    // Of orders that come together only one can go first, and the others' reads would hold up the terminal for nothing.
    if (!this.guarded.has(request.accountId) || isFresh(this.early.get(request.accountId))) return;
    const inspection = this.checkLimits(request).catch(() => undefined);
    this.early.set(request.accountId, { request: request.id, beganMs: Clock.monotonicMs(), inspection });
  }

  /** False if `inspect` would have nothing to say. */
  appliesTo(request: StoredRequest): boolean {
    return needsInspection(request) && this.guarded.get(request.accountId) === true;
  }

  async inspect(request: StoredRequest): Promise<Inspection> {
    // Any request that goes first may change the account, so an early check does not outlast it.
    const early = this.early.get(request.accountId);
    this.early.delete(request.accountId);
    if (!this.appliesTo(request)) return {};
    const isGood = early?.request === request.id && isFresh(early);
    const inspection = (isGood ? await early.inspection : undefined) ?? (await this.checkLimits(request));
    if (!inspection) this.guarded.delete(request.accountId);
    return inspection ?? {};
  }
}
