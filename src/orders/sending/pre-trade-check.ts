import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Account } from '../../accounts/account.entity.js';
import { TradeIntent } from '../../trading/intent.js';
import type { Breach } from '../../trading/limits.js';
import type { Ticket } from '../../trading/records.js';
import { needsInspection } from '../requests/needs-inspection.js';
import type { RiskClearance } from '../requests/request-store.js';
import { StoredRequest } from '../requests/request.entity.js';

/** All are left out for a request that needs no inspection. A change that can only tighten a stop needs no pass. */
export interface Inspection {
  breach?: Breach;
  pass?: RiskClearance;
  /** The trade as the guard judged it, which is how it has to go out. */
  intent?: TradeIntent;
}

export interface Preview {
  breach?: Breach;
  intent: TradeIntent;
}

export interface Inspector {
  /** Undefined for an account without limits. */
  inspect(request: StoredRequest): Promise<Inspection | undefined>;
  /** `closedFirst` has the lots, by position identifier, that a live run would have closed by then. */
  preview(account: Account, intent: TradeIntent, closedFirst?: ReadonlyMap<Ticket, number>): Promise<Preview>;
}

/** Where the guard stands in the path of a trade. */
@Injectable()
export class PreTradeCheck implements Inspector {
  private inspector?: Inspector;
  /** Others are not read about at all. If one has limits after all, its hand-over fails and it comes here. */
  private readonly guarded = new LRUCache<string, true>({ max: 100_000 });

  staffWith(inspector: Inspector): void {
    this.inspector = inspector;
  }

  expectLimitsOn(account: string): void {
    this.guarded.set(account, true);
  }

  async inspect(request: StoredRequest): Promise<Inspection> {
    if (!needsInspection(request) || !this.guarded.get(request.accountId)) return {};
    const inspection = await this.staff.inspect(request);
    if (!inspection) this.guarded.delete(request.accountId);
    return inspection ?? {};
  }

  preview(account: Account, intent: TradeIntent, closedFirst?: ReadonlyMap<Ticket, number>): Promise<Preview> {
    return this.staff.preview(account, intent, closedFirst);
  }

  private get staff(): Inspector {
    if (!this.inspector) throw new Error('No module inspects trades.');
    return this.inspector;
  }
}
