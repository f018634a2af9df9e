/** Did it execute? What the broker's records say about a request whose answer was unclear. */
import { draftRequest } from '../../trading/complete-request.js';
import { difference, sum, weightedPrice } from '../../trading/grid.js';
import type { IntentOf } from '../../trading/intent.js';
import { NO_TICKET, compareTickets, type Deal, type Order, type Position, type Ticket } from '../../trading/records.js';
import { tagOf } from '../../trading/tag.js';
import type { Evidence, StoredRequest } from '../requests/request.entity.js';

/** The four lists, which a terminal updates one after another: an order can briefly be in none. */
export interface BrokerRecords {
  orders: Order[];
  historyOrders: Order[];
  deals: Deal[];
  positions: Position[];
}

export type SettlementFinding =
  /** `openedLots` are those of a close that came when its position had gone, on a netting account. */
  | { kind: 'executed'; evidence: Evidence; openedLots?: number }
  /** It reached the broker and came to nothing. */
  | { kind: 'unfilled' }
  /** It is at the broker, and its end is not known yet. */
  | { kind: 'under_way' }
  /** Orders like it that carry no tag. They prove nothing either way. */
  | { kind: 'candidates'; tickets: Ticket[] }
  /** No trace of it, which does not prove that it never executed. */
  | { kind: 'absent' };

type Sought = Pick<StoredRequest, 'intent' | 'sent' | 'orderTicket'>;

const NO_EVIDENCE: Evidence = { order: NO_TICKET, deal: NO_TICKET, position: NO_TICKET, volume: 0, price: 0 };
const UNFILLED_STATES: readonly Order['state'][] = ['canceled', 'rejected', 'expired'];

/** `sinceMsc` is the earliest that the request can have reached the broker, on the broker's clock. */
export function examine(request: Sought, records: BrokerRecords, sinceMsc: number): SettlementFinding {
  const { intent } = request;
  if (intent.kind === 'levels') return examineLevels(intent, records);
  if (intent.kind === 'modify' || intent.kind === 'cancel') return examineOrderChange(intent, records);

  const sent = request.sent ?? draftRequest(intent);
  const allOrders = [...records.historyOrders, ...records.orders];
  const ticket = request.orderTicket ?? findOrder(request, sent.comment, allOrders, records.deals);
  if (ticket !== undefined) {
    const order = allOrders.find((each) => each.ticket === ticket);
    const deals = records.deals.filter((deal) => deal.order === ticket);
    // With its ticket known, no other order can be it.
    if (!order && deals.length === 0) return { kind: 'absent' };
    return sent.action === 'pending' ? examinePending(ticket, order) : examineDeal(request, order, deals, records);
  }

  const alike = allOrders.filter(
    (order) =>
      order.reason === 'expert' &&
      order.time_setup_msc >= sinceMsc &&
      tagOf(order.comment) === undefined &&
      order.symbol === sent.symbol &&
      // A stop-limit order that has triggered shows as a limit order.
      (order.type === sent.type || order.type === sent.type.replace('stop_limit', 'limit')) &&
      // The host may have reduced a close's volume, and without its answer the volume that was sent is not known.
      (order.volume_initial === sent.volume || (intent.kind === 'close' && order.position_id === intent.identifier)),
  );
  return alike.length > 0 ? { kind: 'candidates', tickets: alike.map((order) => order.ticket) } : { kind: 'absent' };
}

function findOrder({ intent }: Sought, comment: string, orders: Order[], deals: Deal[]): Ticket | undefined {
  const tag = tagOf(comment);
  // The reason is checked too, because the deal of a stop loss can inherit the comment of the order that opened the
  // position.
  const ours = (record: Order | Deal) =>
    record.reason === 'expert' &&
    record.symbol === intent.symbol &&
    tag !== undefined &&
    record.comment.startsWith(tag);
  // Brokers write their own comment on a close-by. Two positions can be closed by each other only once.
  const samePair = (order: Order) =>
    intent.kind === 'close_by' &&
    order.type === 'close_by' &&
    order.state === 'filled' &&
    order.position_id === intent.identifier &&
    order.position_by_id === intent.identifier_by;

  const tickets = [
    ...orders.filter((order) => ours(order) || samePair(order)).map((order) => order.ticket),
    ...deals.filter(ours).map((deal) => deal.order),
  ];
  return tickets.sort(compareTickets)[0];
}

/** A pending order's request has executed once the order was placed, whatever became of the order since. */
function examinePending(ticket: Ticket, order: Order | undefined): SettlementFinding {
  if (order?.state === 'started' || order?.state === 'request_add') return { kind: 'under_way' };
  if (order?.state === 'rejected') return { kind: 'unfilled' };
  return { kind: 'executed', evidence: { ...NO_EVIDENCE, order: ticket } };
}

function examineDeal(
  { intent, sent }: Sought,
  order: Order | undefined,
  allDeals: Deal[],
  records: BrokerRecords,
): SettlementFinding {
  const finished = order && records.historyOrders.includes(order) ? order : undefined;
  // A close-by makes a deal on each of its two positions.
  const deals =
    intent.kind === 'close_by' ? allDeals.filter((deal) => deal.position_id === intent.identifier) : allDeals;
  const [first] = deals;
  if (!first) {
    const nothingFilled = finished && finished.volume_current === finished.volume_initial;
    return nothingFilled && UNFILLED_STATES.includes(finished.state) ? { kind: 'unfilled' } : { kind: 'under_way' };
  }

  const volume = sum(deals.map((deal) => deal.volume));
  const expected = finished
    ? difference(finished.volume_initial, finished.volume_current)
    : (sent ?? draftRequest(intent)).volume;
  if (volume < expected) return { kind: 'under_way' };
  const evidence = {
    order: first.order,
    deal: first.ticket,
    position: first.position_id,
    volume,
    price: weightedPrice(deals),
  };
  // A reversal's deal does not say how many of its lots opened, so all count. The repair closes no more than is open.
  const opening = intent.kind === 'close' ? deals.filter(({ entry }) => entry === 'in' || entry === 'inout') : [];
  return {
    kind: 'executed',
    evidence,
    ...(opening.length > 0 && { openedLots: sum(opening.map((deal) => deal.volume)) }),
  };
}

/**
 * Changes and cancels leave no record of their own. They count as executed if the position or order now stands as they
 * asked.
 */
function examineLevels(intent: IntentOf<'levels'>, { positions }: BrokerRecords): SettlementFinding {
  const position = positions.find((open) => open.identifier === intent.identifier);
  if (!position || !standsAsAsked([intent.sl, position.sl], [intent.tp, position.tp])) return { kind: 'absent' };
  return { kind: 'executed', evidence: { ...NO_EVIDENCE, position: position.ticket } };
}

function examineOrderChange(
  intent: IntentOf<'modify' | 'cancel'>,
  { orders, historyOrders }: BrokerRecords,
): SettlementFinding {
  const executed: SettlementFinding = { kind: 'executed', evidence: { ...NO_EVIDENCE, order: intent.order } };
  const finished = historyOrders.find((order) => order.ticket === intent.order);
  if (intent.kind === 'cancel') {
    if (!finished) return { kind: 'absent' };
    return finished.state === 'canceled' ? executed : { kind: 'unfilled' };
  }
  const order = finished ?? orders.find((working) => working.ticket === intent.order);
  const changed =
    order &&
    standsAsAsked(
      [intent.price, order.price_open],
      [intent.stoplimit, order.price_stoplimit],
      [intent.sl, order.sl],
      [intent.tp, order.tp],
      [intent.type_time, order.type_time],
      // For the other lifetimes the broker sets the time itself.
      [order.type_time === 'specified' ? intent.expiration : undefined, order.time_expiration],
    );
  return changed ? executed : { kind: 'absent' };
}

function standsAsAsked(...pairs: [asked: unknown, actual: unknown][]): boolean {
  return pairs.every(([asked, actual]) => asked === undefined || asked === actual);
}
