import { Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Account } from '../../accounts/account.entity.js';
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

/** Calls the guard before a request is sent. */
@Injectable()
export class PreTradeCheck implements OnModuleInit {
  preview!: MethodOf<typeof PreviewsTrades>;
  private checkLimits!: MethodOf<typeof InspectsRequests>;
  /**
   * The accounts that are known to have limits. Others skip the guard: if one has limits after all, its hand-over fails
   * and it is added here.
   */
  private readonly guarded = new LRUCache<string, true>({ max: 100_000 });

  constructor(private readonly extensions: Extensions) {}

  onModuleInit(): void {
    this.checkLimits = this.extensions.one(InspectsRequests);
    this.preview = this.extensions.one(PreviewsTrades);
  }

  expectLimitsOn(account: string): void {
    this.guarded.set(account, true);
  }

  async inspect(request: StoredRequest): Promise<Inspection> {
    if (!needsInspection(request) || !this.guarded.get(request.accountId)) return {};
    const inspection = await this.checkLimits(request);
    if (!inspection) this.guarded.delete(request.accountId);
    return inspection ?? {};
  }
}
