import { Injectable } from '@nestjs/common';
import { CountsRungs } from '../../guard/requests/request-quota.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import type { Position } from '../../trading/records.js';
import { ladderKeyPrefix } from './attempts.js';
import { ExitPlanStore } from './exit-plan-store.js';
import type { ExitPlan } from './exit-plan.entity.js';

/** Tells the guard how many of a day's requests to keep for ladders. */
@Injectable()
export class PendingRungs {
  constructor(
    private readonly plans: ExitPlanStore,
    private readonly requests: RequestStore,
  ) {}

  /** One close can take several rungs at once, so this errs on the high side. */
  @CountsRungs()
  async count(account: string, positions: readonly Position[]): Promise<number> {
    // One instruction can give the same ladder to several positions.
    const rungsByLadder = new Map<string, number>();
    for (const { ladder } of (await this.liveLadders(account)).map(({ rules }) => rules))
      if (ladder) rungsByLadder.set(ladder.id, (rungsByLadder.get(ladder.id) ?? 0) + ladder.rungs.length);

    const open = new Set(positions.map(({ identifier }) => identifier));
    let pending = 0;
    for (const [ladder, rungs] of rungsByLadder) {
      const closes = await this.requests.withKeyPrefix(account, ladderKeyPrefix(ladder), SUCCEEDED);
      const done = closes.filter(({ intent }) => intent.kind === 'close' && open.has(intent.identifier));
      pending += Math.max(0, rungs - done.length);
    }
    return pending;
  }

  /** The plan of an entry that came to nothing stays stored until the next review. */
  private async liveLadders(account: string): Promise<ExitPlan[]> {
    const plans = (await this.plans.onAccount(account)).filter(({ rules }) => rules.ladder);
    const entries = await this.requests.findByKeys(
      account,
      plans.map(({ target }) => target),
    );
    const failed = entries.filter(({ stage }) => stage === 'not_sent' || stage === 'rejected');
    return plans.filter(({ target }) => !failed.some(({ idempotencyKey }) => idempotencyKey === target));
  }
}
