import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { ListsOpenLanes } from '../../accounts/extension-points.js';
import { AuditService } from '../../audit/audit.service.js';
import { isPositionPlan } from '../../execution/exit-plans/attachment.js';
import { ExitPlanStore } from '../../execution/exit-plans/exit-plan-store.js';
import { OrderLadders } from '../../execution/exit-plans/order-ladders.js';
import { LanesService } from '../../execution/lanes.service.js';
import { OwnershipStore } from '../../execution/lanes/ownership-store.js';
import { isOpen } from '../../execution/lanes/ownership.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor } from '../../platform/principal.js';
import type { Ticket } from '../../trading/records.js';
import { laneView, ownedView, positionPlanView, type LaneView, type OwnedView, type StaysOpen } from './lane.views.js';
import type { ReleaseOwned } from './owned.dto.js';

/** Lanes for the API: showing what hooks own, and letting go of it. */
@Injectable()
export class OwnedService {
  constructor(
    private readonly accounts: AccountsService,
    private readonly lanes: LanesService,
    private readonly ownerships: OwnershipStore,
    private readonly exitPlans: ExitPlanStore,
    private readonly ladders: OrderLadders,
    private readonly audit: AuditService,
  ) {}

  async on(account: Account): Promise<OwnedView> {
    const [current, stored] = [await this.lanes.on(account), await this.exitPlans.onAccount(account.id)];
    const { plans } = await this.ladders.follow(account, this.accounts.terminalOf(account), stored, current.live ?? []);
    return ownedView(account.id, current, plans);
  }

  /** What a hook still holds: on one account, or on all that it has ever traded. */
  async staysOpen(of: { workspace: string; hook: string; account?: string }): Promise<StaysOpen> {
    const stored = (await this.ownerships.openLanesIn(of.workspace)).filter(
      ({ accountId, owner }) => (of.account ?? accountId) === accountId && owner.id === of.hook,
    );
    const open = [...new Set(stored.map(({ accountId }) => accountId))].map(async (id) => {
      const account = await this.accounts.find(id);
      return account ? this.openOn(account, of.hook) : [];
    });
    return (await Promise.all(open)).flat();
  }

  /** All that would wait for a terminal that is stopped: every owner's lanes, and the plans of single positions. */
  @ListsOpenLanes()
  async managedOn(account: Account): Promise<StaysOpen> {
    const [lanes, plans] = await Promise.all([this.openOn(account), this.exitPlans.onAccount(account.id)]);
    return [...lanes, ...plans.filter(isPositionPlan).map(positionPlanView)];
  }

  private async openOn(account: Account, hook?: string): Promise<StaysOpen> {
    return (await this.lanes.on(account, hook)).lanes.filter(isOpen).map((lane) => laneView(account.id, lane));
  }

  async release(actor: Actor, account: Account, { hook, tag = '', symbol }: ReleaseOwned): Promise<LaneView> {
    const details = { hook, tag, symbol };
    const change = { action: 'lane.release', workspace: account.workspaceId, subject: account.id, details } as const;
    const released = await this.audit.commit(actor, change, async (manager) => {
      const lane = await this.lanes.release(manager, account.id, { ownerId: hook, tag, symbol });
      if (lane) return lane;
      throw new ApiError('no_such_lane', 'The account has no lane of this hook, tag and symbol. See list_owned.');
    });
    // The stored lane may not know of its last fill yet.
    const { live } = await this.lanes.read(account, [released]);
    return laneView(account.id, live?.[0]?.lane ?? released);
  }

  async releaseStops(actor: Actor, account: Account, position: Ticket): Promise<void> {
    const plans = await this.lanes.plansOn(account, position);
    const [plan] = plans;
    if (!plan) throw new ApiError('no_managed_stops', 'This position has no managed stops. See list_positions.');
    const details = { position, symbol: plan.symbol };
    const change = {
      action: 'managed_stops.release',
      workspace: account.workspaceId,
      subject: account.id,
      details,
    } as const;
    await this.audit.commit(actor, change, (manager) => this.lanes.endPlans(manager, account.id, plans));
  }
}
