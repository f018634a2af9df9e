/** What a credential has at stake on one account, and what it has made or lost there today, from the broker's records. */
import { hasElapsed } from '../../platform/elapsed.js';
import { difference, sum } from '../../trading/grid.js';
import { groupBy } from '../../trading/group-by.js';
import type { Deal, Order, PendingOrder, Position, Ticket } from '../../trading/records.js';
import { stakeOfOrder } from '../../trading/risk.js';
import { widerStop } from '../../trading/stops.js';
import { tagOf } from '../../trading/tag.js';
import { sideOf } from '../../trading/vocabulary.js';
import { filledLots } from '../requests/outcome.js';
import { putsBack } from '../requests/pull-keys.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { LAG_MS, type Open } from '../settlement/order-location.js';
import { ownShare, partOf, type ClosedLots, type OwnShare } from './own-share.js';
import {
  cameToNothing,
  isOrder,
  isRecent,
  stakeOfChange,
  stakeOfUnlisted,
  stopOf,
  type OrderRequest,
  type OwnStake,
} from './unlisted-stakes.js';

export interface AccountRecords extends Open {
  orders: PendingOrder[];
  netting: boolean;
  readAtMs: number;
  /** Oldest first, with all the deals of each position that the credential has traded in. */
  deals: readonly Deal[];
  /** The orders that ended without a fill, or without all of it. */
  withdrawn: ReadonlySet<Ticket>;
  /** The orders by which the credential itself closed lots. */
  ownCloses: ReadonlySet<Ticket>;
}

/** `missing` went through long ago, and neither the lists nor the history say what has become of it. */
export type OrderState = 'live' | 'missing' | 'ended_today' | 'ended';

export interface OwnTrades {
  /** From the prices at which they open. A change is a stake of no lots. */
  stakes: OwnStake[];
  /** What open positions have been charged in swap, which is booked when they close. */
  swapOwed: number;
  bookedToday: number;
  closedToday: ClosedLots[];
  /** The positions and pending orders in which nobody else has lots. */
  whollyOwn: Set<Ticket>;
  states: Map<StoredRequest, OrderState>;
}

interface TracedOrder {
  request: OrderRequest;
  fills: Deal[];
  pending?: Order;
  /** The listed position that has its ticket or its tag. */
  listed?: Position;
  positions: Ticket[];
}

interface OwnPosition {
  share: OwnShare;
  stake?: OwnStake;
  swapOwed: number;
  state: OrderState;
}

const ENDED = { stake: undefined, swapOwed: 0 };
/** An order that traded in several positions has the state that comes first here. */
const STATES: readonly OrderState[] = ['missing', 'live', 'ended_today'];

/** `requests` are the credential's on this account. `dayStartMsc` is on the broker's clock. */
export function ownTrades(requests: readonly StoredRequest[], records: AccountRecords, dayStartMsc: number): OwnTrades {
  // A pulled order counts as it was until it is back, so the request that puts it back does not count before that.
  const pulled = new Set(records.orders.filter((order) => order.pulled).map(({ ticket }) => ticket));
  const standing = requests.filter((request) => !cameToNothing(request) && !pulled.has(putsBack(request) ?? ''));
  const orders = standing.filter(isOrder);
  const dealsOfOrder = groupBy(records.deals, ({ order }) => order);
  const dealsOfPosition = groupBy(records.deals, ({ position_id }) => position_id);
  const traced = orders.map((request) => trace(request, dealsOfOrder, records));

  const positions = new Map<Ticket, OwnPosition>();
  const pairs = traced.flatMap((order) => order.positions.map((position) => ({ position, order })));
  for (const [identifier, found] of groupBy(pairs, ({ position }) => position)) {
    const makers = found.map(({ order }) => order);
    const deals = dealsOfPosition.get(identifier) ?? [];
    positions.set(identifier, ownPosition(identifier, { makers, deals, dayStartMsc }, records));
  }

  const held = [...positions.values()];
  const resting = traced.flatMap(({ pending }) => pending ?? []);
  const unshared = [...positions].filter(([, { share }]) => !share.isShared).map(([identifier]) => identifier);
  const closedAgainst = records.deals.filter(
    // A close-by can book the result of both positions on the other one.
    ({ entry, order, position_id, time_msc }) =>
      entry === 'out_by' &&
      time_msc >= dayStartMsc &&
      !positions.has(position_id) &&
      dealsOfOrder.get(order)?.some((other) => positions.has(other.position_id)),
  );
  return {
    stakes: [
      ...held.flatMap(({ stake }) => stake ?? []),
      ...resting.map(stakeOfOrder),
      ...traced.flatMap((order) => stakeInFlight(order, records) ?? []),
      ...standing.flatMap((request) => stakeOfChange(request, orders, records) ?? []),
    ],
    swapOwed: sum(held.map(({ swapOwed }) => swapOwed)),
    bookedToday: sum([
      ...held.map(({ share }) => share.bookedToday),
      ...closedAgainst.map(({ profit }) => Math.min(0, profit)),
    ]),
    closedToday: held.flatMap(({ share }) => share.closedToday),
    whollyOwn: new Set([...unshared, ...resting.map(({ ticket }) => ticket)]),
    states: new Map(traced.map((order) => [order.request, stateOf(order, positions, records)])),
  };
}

function trace(request: OrderRequest, dealsOfOrder: Map<Ticket, Deal[]>, records: AccountRecords): TracedOrder {
  const { orderTicket, intent } = request;
  // Until its outcome is known, an order can be told only by the tag in its comment.
  const tag = tagOf(intent.comment);
  const isIt = (ticket: Ticket, comment: string) =>
    orderTicket ? ticket === orderTicket : tag !== undefined && comment.startsWith(tag);
  const fills = orderTicket
    ? (dealsOfOrder.get(orderTicket) ?? [])
    : records.deals.filter(({ order, comment }) => isIt(order, comment));
  const listed = records.positions.find(({ identifier, comment }) => isIt(identifier, comment));
  const positions = [
    ...new Set([...fills.map(({ position_id }) => position_id), ...(listed ? [listed.identifier] : [])]),
  ];
  return {
    request,
    fills,
    listed,
    positions,
    pending: records.orders.find(({ ticket, comment }) => isIt(ticket, comment)),
  };
}

/** The list of positions and the history can each trail the other, so the one that shows more lots is believed. */
function ownPosition(
  identifier: Ticket,
  { makers, deals, dayStartMsc }: { makers: TracedOrder[]; deals: Deal[]; dayStartMsc: number },
  { netting, positions, ownCloses, readAtMs }: AccountRecords,
): OwnPosition {
  const ownOrders = new Set(makers.flatMap(({ fills }) => fills.map(({ order }) => order)));
  const share = ownShare(deals, ({ order }) => !netting || ownOrders.has(order) || ownCloses.has(order), dayStartMsc);
  if (deals.length > 0 && share.totalLots === 0)
    return { ...ENDED, share, state: deals.some(({ time_msc }) => time_msc >= dayStartMsc) ? 'ended_today' : 'ended' };
  if (deals.length > 0 && share.lots === 0) return { ...ENDED, share, state: 'live' };

  const requests = makers.map(({ request }) => request);
  const open = positions.find(
    (each) => each.identifier === identifier && (deals.length === 0 || each.type === share.side),
  );
  if (open) {
    // Without any deals, lots that have left the position may have been lost today.
    const opened = deals.length > 0 ? share : { ...share, lots: sum(requests.map(filledLots)) };
    const stake = stakeInListed(open, opened, requests);
    return { share, stake, swapOwed: Math.max(0, -partOf(open.swap, stake.lots, open.volume)), state: 'live' };
  }

  // It has just opened or just closed. Only a recent order still tells its stop, since it may have been moved.
  const { side, lots, price } = share;
  const [first, ...others] = requests.filter(({ intent }) => sideOf(intent.type) === side);
  if (!first || !requests.every((request) => isRecent(request, readAtMs))) return { ...ENDED, share, state: 'missing' };
  const sl = others.reduce((widest, other) => widerStop(side, widest, stopOf(other)), stopOf(first));
  const stake = { symbol: first.symbol, side, lots, price, opened: price, sl, ticket: identifier };
  return { share, stake, swapOwed: 0, state: 'live' };
}

function stakeInListed(open: Position, share: OwnShare, requests: readonly OrderRequest[]): OwnStake {
  const { symbol, type: side, identifier: ticket } = open;
  const owing = requests.findLast(({ settledAt, repairing }) => !settledAt || repairing);
  const stop = open.sl || (owing ? stopOf(owing) : 0);
  const lots = share.isShared ? share.lots : Math.max(share.lots, open.volume);
  const price = share.isShared ? share.price : open.price_open;
  // A price that has jumped past the stop is the best that the position can still close at.
  return { symbol, side, lots, price, opened: price, sl: widerStop(side, stop, open.price_current || stop), ticket };
}

function stakeInFlight(
  { request, fills, pending, listed }: TracedOrder,
  records: AccountRecords,
): OwnStake | undefined {
  const { intent, settledAt, orderTicket } = request;
  if (intent.reduce_only || pending || !isRecent(request, records.readAtMs)) return undefined;
  if (records.withdrawn.has(orderTicket ?? '') || (settledAt && (listed ?? fills[0]))) return undefined;
  const shown = Math.max(sum(fills.map(({ volume }) => volume)), records.netting ? 0 : (listed?.volume ?? 0));
  return shown < intent.volume ? stakeOfUnlisted(request, difference(intent.volume, shown)) : undefined;
}

function stateOf(order: TracedOrder, positions: Map<Ticket, OwnPosition>, records: AccountRecords): OrderState {
  const { request, pending } = order;
  const { readAtMs, withdrawn } = records;
  const states = order.positions.map((identifier) => positions.get(identifier)?.state);
  if (!request.settledAt || pending) states.push('live');
  else if (states.length === 0 && !withdrawn.has(request.orderTicket ?? ''))
    states.push(isRecent(request, readAtMs) ? 'live' : 'missing');
  const state = STATES.find((each) => states.includes(each)) ?? 'ended';
  // Brokers delete old records. Without an end to the wait, one such order would bar the credential for ever.
  const isGivenUp = request.absentSince !== null && hasElapsed(request.absentSince, LAG_MS, readAtMs);
  return state === 'missing' && isGivenUp && !pending ? 'ended_today' : state;
}
