import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { netLots } from '../../trading/exposure.js';
import type { Order, Ticket } from '../../trading/records.js';
import { LaneReader, orNothing, type LaneReading } from '../lanes/lane-reader.js';
import { OwnershipStore } from '../lanes/ownership-store.js';
import { managedPositions, positionOf, rulesOf, type ManagedPosition } from './attachment.js';
import type { ExitPlan } from './exit-plan.entity.js';
import { OrderLadders } from './order-ladders.js';

/** A pending entry that has not filled, with the plan that waits for it. */
export interface WaitingOrder extends Pick<ExitPlan, 'owner' | 'rules'> {
  order: Order;
}

export interface PlanReading extends Pick<LaneReading, 'closing' | 'unclear'> {
  managed: ManagedPosition[];
  waiting: WaitingOrder[];
  /** The identifiers of the netted positions of which the plan's part is only an estimate. */
  estimated: ReadonlySet<Ticket>;
  /** The plans whose position has closed, or whose entry came to nothing. */
  ended: ExitPlan[];
  /** The plans whose position or filled order is not listed, and may yet be. */
  inDoubt: ExitPlan[];
}

/** Reads what has become of the entries and positions that plans are attached to. */
@Injectable()
export class ExitPlanReader {
  constructor(
    private readonly ownerships: OwnershipStore,
    private readonly lanes: LaneReader,
    private readonly ladders: OrderLadders,
  ) {}

  /** A plan is stored together with its entry's holding. So if the lanes, read after `plans`, lack that, it has ended. */
  async read(account: Account, terminal: RemoteTerminal, plans: readonly ExitPlan[]): Promise<PlanReading> {
    const targets = new Set(plans.map(({ target }) => target));
    const stored = (await this.ownerships.find(account.id))?.ownership.lanes ?? [];
    const withPlans = stored.filter(({ holdings }) => holdings.some(({ key }) => targets.has(key)));
    const reading = await this.lanes.read(account, terminal, withPlans);
    const held = new Set(reading.lanes.flatMap(({ lane }) => lane.holdings).map(({ key }) => key));
    const unlisted = new Set(
      reading.lanes.flatMap((live) => [...live.unresolved, ...live.dormant]).map(({ key }) => key),
    );

    const { plans: current, unsure } = await this.ladders.follow(account, terminal, plans, reading.lanes);
    const ended: ExitPlan[] = [];
    const inDoubt = [...unsure];
    for (const plan of plans) {
      if (plan.attachedTo === 'entry') {
        if (!held.has(plan.target)) ended.push(plan);
        else if (unlisted.has(plan.target)) inDoubt.push(plan);
      } else if (!positionOf(plan, reading.positions)) {
        ((await hasClosed(terminal, plan)) ? ended : inDoubt).push(plan);
      }
    }
    const waiting = reading.lanes.flatMap(({ lane: { owner }, orders }) =>
      orders.map(({ order, holding }) => ({ order, owner, rules: rulesOf(current, [holding]) })),
    );
    const owned = reading.lanes.flatMap(({ positions }) => positions);
    const estimated = new Set(owned.filter((each) => each.estimated).map(({ position }) => position.identifier));
    const { closing, unclear } = reading;
    return { managed: managedPositions(current, reading), waiting, estimated, closing, unclear, ended, inDoubt };
  }
}

/** The terminal's list can be empty for a moment, so only the deals prove that a position has closed. */
async function hasClosed(terminal: RemoteTerminal, { target, side }: ExitPlan): Promise<boolean> {
  const deals = await orNothing(terminal.call('historyDeals', { query: { position: target } }));
  const lots = netLots(deals);
  return deals.length > 0 && (side === 'buy' ? lots <= 0 : lots >= 0);
}
