/** What a request puts at stake while the terminal's lists do not show it yet. */
import { hasElapsed } from '../../platform/elapsed.js';
import { openingPrice } from '../../trading/exposure.js';
import type { IntentOf } from '../../trading/intent.js';
import type { Order } from '../../trading/records.js';
import { stakeOfOrder, type Stake } from '../../trading/risk.js';
import { widensStop } from '../../trading/stops.js';
import { isMarketType, sideOf, type OrderType } from '../../trading/vocabulary.js';
import { fillPrice } from '../requests/outcome.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { SUCCEEDED } from '../requests/stages.js';
import { CHANGE_LAG_MS, LAG_MS, type Open } from '../settlement/order-location.js';

export type OrderRequest = StoredRequest & { intent: IntentOf<'place'> };

/** `atMarket` has yet to get its price, which is the worse of its own and the quote. */
export type OwnStake = Stake & { atMarket?: true };

type Lists = Open & { readAtMs: number };

export const isOrder = (request: StoredRequest): request is OrderRequest => request.intent.kind === 'place';

export const cameToNothing = ({ settledAt, stage }: StoredRequest) => settledAt !== null && !SUCCEEDED.includes(stage);

/** Whether the lists may still be trailing it. */
export const isRecent = ({ settledAt }: StoredRequest, atMs: number, lagMs = LAG_MS) =>
  settledAt === null || settledAt.getTime() > atMs || !hasElapsed(settledAt, lagMs, atMs);

/** An order that went without its stop gets it after the fill, or is closed again. */
export const stopOf = ({ sent, intent }: OrderRequest) => (sent?.sl ?? 0) || (intent.sl ?? 0);

export function stakeOfUnlisted(request: OrderRequest, lots: number): OwnStake {
  const { symbol, type } = request.intent;
  const stake = { symbol, side: sideOf(type), lots, sl: stopOf(request), ticket: request.orderTicket ?? undefined };
  if (!isMarketType(type))
    return { ...stake, price: openingPrice(type, request.intent.price, request.intent.stoplimit) };
  const filledAt = fillPrice(request);
  return filledAt ? { ...stake, price: filledAt } : { ...stake, price: request.sent?.price ?? 0, atMarket: true };
}

/** A stake of no lots for a change that the lists do not show, and that may have been made or may yet be. */
export function stakeOfChange(change: StoredRequest, orders: readonly OrderRequest[], lists: Lists): Stake | undefined {
  const { intent } = change;
  const matters = (listed: { isAsAsked: boolean } | undefined) =>
    listed
      ? !change.settledAt || (!listed.isAsAsked && isRecent(change, lists.readAtMs, CHANGE_LAG_MS))
      : isRecent(change, lists.readAtMs);

  if (intent.kind === 'levels') {
    const { symbol, side, sl, identifier: ticket, tighten_only } = intent;
    const position = lists.positions.find(({ identifier }) => identifier === ticket);
    if (sl === undefined || tighten_only || !matters(position && { isAsAsked: position.sl === sl })) return undefined;
    return { symbol, side, lots: 0, price: 0, sl, ticket };
  }
  if (intent.kind !== 'modify') return undefined;
  const listed = lists.orders.find(({ ticket }) => ticket === intent.order);
  const placed = orders.find(({ orderTicket }) => orderTicket === intent.order);
  const before = listed ? stakeOfOrder(listed) : placed && stakeOfUnlisted(placed, 0);
  if (!before) return undefined;
  const after = afterModify(before, listed?.type ?? placed?.intent.type ?? null, intent);
  const isAsAsked = after.price === before.price && after.sl === before.sl;
  return matters(listed && { isAsAsked }) ? { ...after, lots: 0 } : undefined;
}

/** Whether the order would lose more at its stop after the change. Without a stop, every move may. */
export function addsRisk(order: Order, intent: IntentOf<'modify'>): boolean {
  const before = stakeOfOrder(order);
  const { side, price, sl } = afterModify(before, order.type, intent);
  if (widensStop({ type: side, sl: before.sl }, sl)) return true;
  return sl === 0 ? price !== before.price : side === 'buy' ? price > before.price : price < before.price;
}

function afterModify(before: Stake, type: OrderType | null, { price, stoplimit, sl }: IntentOf<'modify'>): Stake {
  return { ...before, price: openingPrice(type, price, stoplimit) || before.price, sl: sl ?? before.sl };
}
