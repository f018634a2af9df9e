/** Lanes as callers see them. */
import { z } from 'zod';
import { rulesOf } from '../../execution/exit-plans/attachment.js';
import type { ExitPlan } from '../../execution/exit-plans/exit-plan.entity.js';
import { ExitRulesView, exitRulesView } from '../../execution/exit-plans/exit-rules.view.js';
import type { CurrentLanes } from '../../execution/lanes.service.js';
import type { Holding, Lane, LaneName } from '../../execution/lanes/ownership.js';
import { PendingOrderView, PositionView, pendingOrderView, positionView } from '../../market/trade.views.js';
import { WireTicket, wireTicket } from '../../platform/api/fields.js';
import { hasRules } from '../../trading/exit-rules.js';

const laneName = { hook: z.string(), tag: z.string().nullable(), symbol: z.string() };
const nameOf = ({ owner, tag, symbol }: LaneName) => ({ hook: owner.id, tag: tag || null, symbol });

export const LaneView = z
  .object({
    ...laneName,
    account: z.string(),
    positions: z.array(WireTicket).describe('Their identifiers.'),
    orders: z.array(WireTicket),
    unresolved: z.int().describe('Entries whose outcome is not known yet.'),
    strategy: z.object({ position: z.enum(['long', 'short']), size: z.number() }).nullable(),
  })
  .meta({ id: 'Lane' });
export type LaneView = z.infer<typeof LaneView>;

export const StaysOpen = z.array(LaneView).describe('The lanes that still hold positions or orders at the broker.');
export type StaysOpen = z.infer<typeof StaysOpen>;

export function laneView(account: string, lane: Lane): LaneView {
  const { holdings, strategy } = lane;
  const tickets = (of: (holding: Holding) => string | undefined) =>
    [...new Set(holdings.flatMap((holding) => of(holding) ?? []))].map(wireTicket);
  return {
    account,
    ...nameOf(lane),
    positions: tickets(({ identifier }) => identifier),
    orders: tickets(({ pending, order, identifier }) => (pending && !identifier ? order : undefined)),
    unresolved: holdings.filter(({ order }) => order === undefined).length,
    strategy: strategy ? { position: strategy.side === 'buy' ? 'long' : 'short', size: strategy.contracts } : null,
  };
}

/** A plan that was given to an open position is shown as its maker's lane, with that one position. */
export function positionPlanView({ accountId: account, owner, symbol, target }: ExitPlan): LaneView {
  const name = nameOf({ owner, tag: '', symbol });
  return { account, ...name, positions: [wireTicket(target)], orders: [], unresolved: 0, strategy: null };
}

const ManagedStopView = z.object({
  ...laneName,
  position: WireTicket.nullable().describe('Its identifier. Null until a pending order has filled.'),
  ...ExitRulesView.shape,
  pip_size: z.number(),
});

export const OwnedView = z
  .object({
    live: z
      .boolean()
      .describe('False while the terminal is away: then only `lanes` and `managed_stops`, as last known.'),
    positions: z.array(PositionView.extend({ ...laneName, owned_volume: z.number() })),
    orders: z.array(PendingOrderView.extend(laneName)),
    lanes: z.array(LaneView),
    managed_stops: z.array(ManagedStopView),
  })
  .meta({ id: 'Owned' });
export type OwnedView = z.infer<typeof OwnedView>;

export function ownedView(
  account: string,
  { lanes, live, clock }: CurrentLanes,
  plans: readonly ExitPlan[],
): OwnedView {
  return {
    live: live !== undefined,
    positions: (live ?? []).flatMap(({ lane, positions }) =>
      positions.map(({ position, lots }) => ({
        ...positionView(position, clock),
        ...nameOf(lane),
        owned_volume: lots,
      })),
    ),
    orders: (live ?? []).flatMap(({ lane, orders }) =>
      orders.map(({ order }) => ({ ...pendingOrderView(order, clock), ...nameOf(lane) })),
    ),
    lanes: lanes.map((lane) => laneView(account, lane)),
    managed_stops: lanes.flatMap((lane) => managedStopViews(lane, plans)),
  };
}

function managedStopViews(lane: Lane, plans: readonly ExitPlan[]): OwnedView['managed_stops'] {
  const placeOf = ({ identifier, key }: Holding) => identifier ?? key;
  return [...new Set(lane.holdings.map(placeOf))].flatMap((place) => {
    const holdings = lane.holdings.filter((holding) => placeOf(holding) === place);
    const rules = rulesOf(plans, holdings);
    if (!hasRules(rules)) return [];
    const position = holdings[0]?.identifier === undefined ? null : wireTicket(place);
    return [{ ...nameOf(lane), position, ...exitRulesView(rules), pip_size: lane.pipSize }];
  });
}
