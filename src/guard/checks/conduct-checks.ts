import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { DryRun } from '../../orders/sending/pre-trade-check.js';
import { LAG_MS } from '../../orders/settlement/order-location.js';
import type { IntentOf, TradeIntent } from '../../trading/intent.js';
import type { Breach } from '../../trading/limits.js';
import { RequestQuota } from '../requests/request-quota.js';
import { REQUESTS_OF_ENTRY } from '../requests/request-use.js';
import type { AccountSnapshot } from './account-snapshot.js';
import { hasEnded, stakesAgainst } from './opposite-trades.js';
import { openTradesIn, stakesIn } from './stakes.js';

/** Checks `no_opposite_positions` and `max_requests_per_day`. It reads the stored requests only when a refusal is near. */
@Injectable()
export class ConductChecks {
  constructor(
    private readonly requests: RequestStore,
    private readonly quota: RequestQuota,
  ) {}

  async judge(account: Account, intent: TradeIntent, snapshot: AccountSnapshot, dry?: DryRun) {
    if (intent.kind === 'place' && intent.reduce_only) return undefined;
    const opposed = intent.kind === 'place' ? await this.judgeSide(account, intent, snapshot) : undefined;
    if (opposed ?? !account.limits?.max_requests_per_day) return opposed;
    // By now a live run has sent its exits and stored its ladder, so the quota counts those itself.
    const unstored = dry ? dry.closed.size + dry.cancelled.size + dry.rungs : 0;
    const needed = intent.kind === 'place' ? REQUESTS_OF_ENTRY + unstored : 1;
    return this.quota.judge(account, needed, openTradesIn(snapshot));
  }

  async judgeSide(
    { id, limits }: Account,
    intent: IntentOf<'place'>,
    snapshot: AccountSnapshot,
  ): Promise<Breach | undefined> {
    const against = limits?.no_opposite_positions ? stakesAgainst(intent, stakesIn(snapshot)) : [];
    if (against.length === 0) return undefined;
    const done = await this.requests.recentlyDone(id, LAG_MS);
    if (against.every((stake) => hasEnded(stake, done))) return undefined;
    return { rule: 'no_opposite_positions', limit: true, value: false };
  }
}
