import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { Names } from '../platform/names/names.js';
import { hasRules } from '../trading/exit-rules.js';
import type { Position, Ticket } from '../trading/records.js';
import { planFollowedBy, type FollowedPlan } from './exit-plans/attachment.js';
import { ExitPlanStore } from './exit-plans/exit-plan-store.js';
import type { ExitPlan } from './exit-plans/exit-plan.entity.js';
import type { ModifyInstruction, Protection } from './instructions/instruction.js';
import type { Owner } from './instructions/owner.js';
import type { Verdict } from './instructions/reasons.js';
import { LanesService } from './lanes.service.js';
import { OwnershipStore } from './lanes/ownership-store.js';
import type { Holding, Lane } from './lanes/ownership.js';
import { clashesWith, planClash } from './planning/plan-change.js';

/** Says which plan each of an account's positions follows. */
@Injectable()
export class PositionPlans {
  constructor(
    private readonly exitPlans: ExitPlanStore,
    private readonly ownerships: OwnershipStore,
    private readonly lanes: LanesService,
    private readonly names: Names,
  ) {}

  /** By identifier, for those that have one. On an account without plans it costs one query. */
  async of(
    account: Account,
    positions: readonly Pick<Position, 'identifier' | 'type' | 'symbol'>[],
  ): Promise<Map<Ticket, FollowedPlan>> {
    const found = new Map<Ticket, FollowedPlan>();
    const stored = positions.length === 0 ? [] : await this.exitPlans.onAccount(account.id);
    const plans = stored.filter(({ symbol }) => positions.some((position) => position.symbol === symbol));
    if (!plans.some(({ rules }) => hasRules(rules))) return found;

    const entries = await this.entriesWith(account, plans);
    for (const position of positions) {
      const holdings = entries.filter(
        ({ identifier, side }) => identifier === position.identifier && side === position.type,
      );
      const plan = planFollowedBy({ position, holdings }, plans);
      if (plan) found.set(position.identifier, plan);
    }
    return found;
  }

  /** The refusal, by identifier, for each of the positions whose plan this would change, and `owner` may not. */
  async clashes(
    account: Account,
    positions: readonly Position[],
    owner: Owner,
    change: Pick<ModifyInstruction, keyof Protection>,
  ): Promise<Map<Ticket, Verdict>> {
    const plans = await this.of(account, positions);
    const clashing = positions.flatMap((position) => {
      const plan = plans.get(position.identifier);
      return plan && clashesWith(plan, owner, change) ? { ...position, maker: plan.owner } : [];
    });
    const names = await this.names.of(
      [account.workspaceId],
      clashing.map(({ maker }) => maker.id),
    );
    return new Map(
      clashing.map(({ identifier, ticket, maker }) => [
        identifier,
        planClash(`Position ${ticket}`, maker, names.get(maker.id)),
      ]),
    );
  }

  /** The terminal is asked only about an entry that is not yet known to have become a position. */
  private async entriesWith(account: Account, plans: readonly ExitPlan[]): Promise<Holding[]> {
    const keys = new Set(plans.filter(({ attachedTo }) => attachedTo === 'entry').map(({ target }) => target));
    if (keys.size === 0) return [];
    const lanes = (await this.ownerships.find(account.id))?.ownership.lanes ?? [];
    const isInDoubt = (lane: Lane) => lane.holdings.some(({ key, identifier }) => keys.has(key) && !identifier);
    const read = lanes.some(isInDoubt) ? (await this.lanes.read(account, lanes.filter(isInDoubt))).lanes : [];
    return [...lanes.filter((lane) => !isInDoubt(lane)), ...read].flatMap(({ holdings }) => holdings);
  }
}
