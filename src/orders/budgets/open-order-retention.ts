import { Injectable } from '@nestjs/common';
import { Revocations } from '../../access/revocations.js';
import { Clock } from '../../clock/clock.js';
import { isAutomation } from '../../platform/principal.js';
import { CountedRequests } from '../requests/counted-requests.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { KeepsRequests } from '../requests/retention.js';
import { MoneyMeter } from './money-meter.js';
import { isInMoney } from './money-verdict.js';
import { cameToNothing, isOrder } from './unlisted-stakes.js';

/** A request is all that says whose a position is. Deleting it would take the position out of its maker's budget. */
@Injectable()
export class OpenOrderRetention {
  constructor(
    private readonly revocations: Revocations,
    private readonly meter: MoneyMeter,
    private readonly counted: CountedRequests,
  ) {}

  @KeepsRequests()
  async stillCounted(_account: string, old: readonly StoredRequest[]): Promise<StoredRequest[]> {
    const orders = old.filter(
      (request) => !isAutomation(request.actorKind) && isOrder(request) && !cameToNothing(request),
    );
    const makers = new Map(orders.map(({ actorId: id, workspaceId: workspace }) => [id, { id, workspace }]));
    const kept: StoredRequest[] = [];
    for (const { id: credential, workspace, grant } of await this.revocations.standings([...makers.values()])) {
      if (!grant?.budget || !isInMoney(grant.budget)) continue;
      await this.meter.measure({ credential, workspace, budget: grant.budget });
      const counted = new Set(await this.counted.idsOf(credential, workspace, Clock.now()));
      kept.push(...orders.filter(({ id }) => counted.has(id)));
    }
    return kept;
  }
}
