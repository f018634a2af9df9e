/** MT5's Python package reports no trade transactions, so they are worked out from how the account's lists change. */
import { wireTicket } from '../platform/api/fields.js';
import type { OpenLists } from '../protocol/feed.js';
import { NO_TICKET, type Deal, type Order, type Position, type Ticket } from '../trading/records.js';

const BLANK = {
  type: 'transaction',
  order: null,
  deal: null,
  position: null,
  position_by: null,
  symbol: null,
  order_type: null,
  order_state: null,
  deal_type: null,
  volume: null,
  price: null,
  sl: null,
  tp: null,
};

const ticketOrNull = (ticket: Ticket) => (ticket === NO_TICKET ? null : wireTicket(ticket));

export function dealTransaction({ ticket, order, position_id, symbol, type, volume, price }: Deal): object {
  const tickets = { deal: wireTicket(ticket), order: ticketOrNull(order), position: ticketOrNull(position_id) };
  return { ...BLANK, transaction: 'deal_add', ...tickets, symbol: symbol || null, deal_type: type, volume, price };
}

function ofOrder(order: Order, transaction: string) {
  const { symbol, sl, tp } = order;
  return {
    ...BLANK,
    transaction,
    symbol,
    sl,
    tp,
    order: wireTicket(order.ticket),
    order_type: order.type,
    position: ticketOrNull(order.position_id),
    position_by: ticketOrNull(order.position_by_id),
    // Whether it was filled, cancelled or expired, only history tells.
    order_state: transaction === 'order_delete' ? null : order.state,
    volume: order.volume_current,
    price: order.price_open,
  };
}

function ofPosition({ ticket, symbol, type, volume, price_open, sl, tp }: Position) {
  const fields = { position: wireTicket(ticket), symbol, deal_type: type, volume, price: price_open, sl, tp };
  return { ...BLANK, transaction: 'position', ...fields };
}

/** As in MT5, a position that only a deal has changed gets no transaction of its own. */
export function listTransactions(before: OpenLists, after: OpenLists): object[] {
  const [ordersBefore, ordersAfter] = [before, after].map(({ orders }) => new Map(orders.map((o) => [o.ticket, o])));
  const positionsBefore = new Map(before.positions.map((position) => [position.identifier, position]));
  return [
    ...after.orders.flatMap((order) => {
      const was = ordersBefore?.get(order.ticket);
      if (!was) return ofOrder(order, 'order_add');
      return JSON.stringify(was) === JSON.stringify(order) ? [] : ofOrder(order, 'order_update');
    }),
    ...before.orders.filter(({ ticket }) => !ordersAfter?.has(ticket)).map((order) => ofOrder(order, 'order_delete')),
    ...after.positions.flatMap((position) => {
      const was = positionsBefore.get(position.identifier);
      return was && (was.sl !== position.sl || was.tp !== position.tp) ? ofPosition(position) : [];
    }),
  ];
}
