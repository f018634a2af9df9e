/** Brings a lane in line with its requests and the terminal's lists, and says what it holds now. */
import { filledLots } from '../../orders/requests/outcome.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED } from '../../orders/requests/stages.js';
import { showsFill } from '../../orders/settlement/order-location.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { netLots } from '../../trading/exposure.js';
import { NO_TICKET, type Deal, type Order, type Position, type Ticket } from '../../trading/records.js';
import { tagOf } from '../../trading/tag.js';
import type { Holding, Lane } from './ownership.js';
import { shareOf, type NettedShare } from './share.js';

/** The lists trail the broker. A holding that is in none of them is waited for this long, or while it is new. */
export const LAG_MS = 10_000;
const NEW_FOR_MS = 60_000;
/** After that it is still watched for this long, in case it shows. */
const FORGET_AFTER_MS = 86_400_000;
const UNFILLED_STATES: readonly Order['state'][] = ['canceled', 'rejected', 'expired'];

export interface LaneRecords {
  netting: boolean;
  /** The entry requests of the holdings that have no order ticket yet, by key. */
  requests: ReadonlyMap<string, StoredRequest>;
  orders: readonly Order[];
  /** The orders that are just being put back after a closed window. */
  returning?: ReadonlySet<Ticket>;
  positions: readonly Position[];
  /** By the position's identifier. Left out where they were not needed, or could not be read. */
  deals: ReadonlyMap<Ticket, readonly Deal[]>;
  historyOrders: readonly Order[];
  nowMs: number;
}

export interface OwnedPosition {
  position: Position;
  /** The lane's part of it. */
  lots: number;
  /** The deals do not account for this netted position yet, so `lots` is an estimate. */
  estimated?: true;
  holdings: Holding[];
}

export interface LiveLane {
  lane: Lane;
  positions: OwnedPosition[];
  orders: { order: Order; holding: Holding }[];
  /** Holdings that may be open or about to be. It will be known soon. */
  unresolved: Holding[];
  /** Holdings that are believed not to be open, without proof. */
  dormant: Holding[];
  /** The unresolved and dormant ones that the broker's history may explain. */
  missing: Holding[];
}

export function reconcile(lane: Lane, records: LaneRecords): LiveLane {
  const live: LiveLane = {
    lane: { ...lane, holdings: [] },
    positions: [],
    orders: [],
    unresolved: [],
    dormant: [],
    missing: [],
  };
  const learnt = { ...lane, holdings: lane.holdings.map((holding) => learn(holding, records)) };

  for (const { missingSinceMs, ...known } of learnt.holdings) {
    const request = known.order === undefined ? records.requests.get(known.key) : undefined;
    const status = statusOf(known, learnt, request, records);
    if (status === 'gone') continue;

    if (status === 'missing') {
      const holding = { ...known, missingSinceMs: missingSinceMs ?? records.nowMs };
      if (records.nowMs - holding.missingSinceMs > FORGET_AFTER_MS) continue;
      live[isAwaited(holding, records) ? 'unresolved' : 'dormant'].push(holding);
      live.missing.push(holding);
      live.lane.holdings.push(holding);
    } else if (typeof status === 'string') {
      live[status].push(known);
      live.lane.holdings.push(known);
    } else {
      const { order, open } = status;
      const { othersLots, ...alone } = known;
      const holding = open?.othersLots ? { ...alone, othersLots: open.othersLots } : alone;
      if (order && !live.orders.some((each) => each.order === order)) live.orders.push({ order, holding });
      if (open) ownedIn(live, open).holdings.push(holding);
      live.lane.holdings.push(holding);
    }
  }
  return live;
}

/** On a netting account an opposite entry closes. Until it is settled, a close on top could open the other side. */
export function positionsBeingNettedOff({
  lane,
  positions,
  unresolved,
}: LiveLane): { identifier: Ticket; sinceMs: number }[] {
  const isAgainst = (entry: Holding, held: Holding) =>
    !entry.pending && entry.side !== held.side && lane.holdings.indexOf(entry) > lane.holdings.indexOf(held);
  return positions.flatMap(({ position: { identifier }, holdings }) =>
    unresolved
      .filter((entry) => holdings.some((held) => isAgainst(entry, held)))
      .map(({ madeAtMs }) => ({ identifier, sinceMs: madeAtMs })),
  );
}

function ownedIn(
  { positions }: LiveLane,
  { position, lots, sure }: NettedShare & { position: Position },
): OwnedPosition {
  const owned = positions.find((each) => each.position === position) ?? {
    position,
    lots,
    holdings: [],
    ...(!sure && { estimated: true }),
  };
  if (owned.holdings.length === 0) positions.push(owned);
  return owned;
}

/** Fills in the order, the lots and the position of a holding, as far as the records show them. */
function learn(holding: Holding, records: LaneRecords): Holding {
  const request = records.requests.get(holding.key);
  const placed = request && SUCCEEDED.includes(request.stage) ? request : undefined;
  const order = holding.order ?? (placed && orderOf(placed, records));
  if (order === undefined) return holding;
  const lots = placed && !holding.pending ? filledLots(placed) : holding.lots;
  const identifier = holding.identifier ?? identifierOf(order, holding, records);
  return { ...holding, lots, order, ...(identifier !== undefined && { identifier }) };
}

/** A request that a person settled has no ticket. Its tag finds the order, or else the one that it could have been. */
function orderOf({ orderTicket, intent, candidates }: StoredRequest, records: LaneRecords): Ticket | undefined {
  if (orderTicket !== null) return orderTicket;
  const tag = 'comment' in intent ? tagOf(intent.comment) : undefined;
  const tagged = [...records.orders, ...records.historyOrders].find((order) => tag && order.comment.startsWith(tag));
  return tagged?.ticket ?? (candidates?.length === 1 ? candidates[0] : undefined);
}

/** A position takes its identifier from the order that opened it. An order that adds to one has to be looked up. */
function identifierOf(order: Ticket, { pending }: Holding, records: LaneRecords): Ticket | undefined {
  if (!records.netting && !pending) return order;
  if (records.positions.some((position) => position.identifier === order)) return order;
  const dealt = [...records.deals.values()].flat().find((deal) => deal.order === order);
  const identifier = (dealt ?? records.historyOrders.find(({ ticket }) => ticket === order))?.position_id;
  return identifier === NO_TICKET ? undefined : identifier;
}

type HoldingStatus =
  'unresolved' | 'dormant' | 'missing' | 'gone' | { order?: Order; open?: NettedShare & { position: Position } };

function statusOf(
  holding: Holding,
  lane: Lane,
  request: StoredRequest | undefined,
  records: LaneRecords,
): HoldingStatus {
  if (holding.order === undefined) {
    // Without a request, its delivery has stored the step and is about to submit it.
    if (!request || UNRESOLVED.includes(request.stage)) return 'unresolved';
    if (request.stage === 'presumed') return request.followAt ? 'dormant' : 'gone';
    return SUCCEEDED.includes(request.stage) ? 'missing' : 'gone';
  }

  if (holding.pending && records.returning?.has(holding.order)) return 'unresolved';

  const order = holding.pending ? records.orders.find(({ ticket }) => ticket === holding.order) : undefined;
  const position = records.positions.find(
    ({ identifier, type }) => identifier === holding.identifier && type === holding.side,
  );
  if (position && (!records.netting || lane.wholeAccount))
    return { order, open: { position, lots: position.volume, othersLots: 0, sure: true } };
  if (position) {
    const share = shareOf(position, lane, records.deals.get(position.identifier) ?? []);
    if (share.lots > 0 && (share.sure || !isYetToShow(holding, position, records)))
      return { order, open: { ...share, position } };
    if (!order) return share.sure ? 'gone' : 'missing';
  }
  if (order) return { order };

  const finished = records.historyOrders.find(({ ticket }) => ticket === holding.order);
  const unfilled = finished && finished.volume_current === finished.volume_initial;
  if (unfilled && UNFILLED_STATES.includes(finished.state)) return 'gone';
  return lotsInHistory(holding, records) === 0 ? 'gone' : 'missing';
}

/** An add that is in the history but not yet in the position's volume. Counting the old volume would repeat the add. */
function isYetToShow({ order, madeAtMs }: Holding, position: Position, { deals, nowMs }: LaneRecords): boolean {
  const dealt = deals.get(position.identifier) ?? [];
  const isUnlisted = (deal: Deal) => deal.order === order && !showsFill(position, deal, dealt);
  return !hasElapsed(madeAtMs, NEW_FOR_MS, nowMs) && dealt.some(isUnlisted);
}

/** What its position holds on its side, going by the deals. Undefined until its own fill is among them. */
function lotsInHistory({ identifier, order, side }: Holding, records: LaneRecords): number | undefined {
  const deals = records.deals.get(identifier ?? NO_TICKET) ?? [];
  if (!deals.some((deal) => deal.order === order)) return undefined;
  return Math.max(0, side === 'buy' ? netLots(deals) : -netLots(deals));
}

function isAwaited(holding: Holding & { missingSinceMs: number }, records: LaneRecords): boolean {
  const { nowMs } = records;
  const fresh = !hasElapsed(holding.missingSinceMs, LAG_MS, nowMs) || !hasElapsed(holding.madeAtMs, NEW_FOR_MS, nowMs);
  return fresh || lotsInHistory(holding, records) !== undefined;
}
