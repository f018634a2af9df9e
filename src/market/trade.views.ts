/** Positions, orders and deals as callers see them. */
import { z } from 'zod';
import { IsoTime, WireTicket, wireTicket } from '../platform/api/fields.js';
import { toIsoUtc, type BrokerClock } from '../trading/broker-time.js';
import type { Deal, Order, PendingOrder, Position } from '../trading/records.js';
import { stripTag } from '../trading/tag.js';
import {
  DEAL_ENTRIES,
  DEAL_TYPES,
  ORDER_STATES,
  ORDER_TYPES,
  REASONS,
  SIDES,
  TIME_TYPES,
  WINDOW_RULES,
} from '../trading/vocabulary.js';

const brokerMs = z.int().describe("Milliseconds on the broker's clock.");
const utc = IsoTime.nullable();
const common = { ticket: WireTicket, symbol: z.string(), magic: WireTicket, comment: z.string() };

function commonOf({ ticket, symbol, magic, comment }: Position | Order | Deal) {
  return { ticket: wireTicket(ticket), symbol, magic: wireTicket(magic), comment: stripTag(comment) };
}

export const PositionView = z.object({
  ...common,
  identifier: WireTicket,
  type: z.enum(SIDES),
  volume: z.number(),
  price_open: z.number(),
  price_current: z.number(),
  sl: z.number(),
  tp: z.number(),
  profit: z.number(),
  swap: z.number(),
  time_msc: brokerMs,
  time_utc: utc,
});

export function positionView(position: Position, clock: BrokerClock | null): z.infer<typeof PositionView> {
  const { type, volume, price_open, price_current, sl, tp, profit, swap, time_msc } = position;
  return {
    ...commonOf(position),
    identifier: wireTicket(position.identifier),
    type,
    volume,
    price_open,
    price_current,
    sl,
    tp,
    profit,
    swap,
    time_msc,
    time_utc: toIsoUtc(time_msc, clock),
  };
}

const OrderView = z.object({
  ...common,
  type: z.enum(ORDER_TYPES).nullable(),
  volume_initial: z.number(),
  volume_current: z.number().describe('The part that has not filled.'),
  price_open: z.number(),
  position: WireTicket,
  time_setup_msc: brokerMs,
  time_setup_utc: utc,
});

function orderView(order: Order, clock: BrokerClock | null): z.infer<typeof OrderView> {
  const { type, volume_initial, volume_current, price_open, time_setup_msc } = order;
  return {
    ...commonOf(order),
    type,
    volume_initial,
    volume_current,
    price_open,
    time_setup_msc,
    position: wireTicket(order.position_id),
    time_setup_utc: toIsoUtc(time_setup_msc, clock),
  };
}

export const PulledView = z
  .object({ by: z.enum(WINDOW_RULES), until: IsoTime })
  .describe(
    'Off the broker for a closed window. Fillgate places it again, under a new ticket, unless it is cancelled.',
  );

export function pulledView({ pulled }: PendingOrder): z.infer<typeof PulledView> | undefined {
  return pulled && { by: pulled.by, until: new Date(pulled.untilMs).toISOString() };
}

export const PendingOrderView = OrderView.extend({
  stoplimit: z.number(),
  sl: z.number(),
  tp: z.number(),
  type_time: z.enum(TIME_TYPES),
  expiration: z.int().describe("Seconds on the broker's clock; 0 for none."),
  expiration_utc: utc,
  pulled: PulledView.optional(),
}).meta({ id: 'PendingOrderView' });

export function pendingOrderView(order: PendingOrder, clock: BrokerClock | null): z.infer<typeof PendingOrderView> {
  return {
    ...orderView(order, clock),
    stoplimit: order.price_stoplimit,
    sl: order.sl,
    tp: order.tp,
    type_time: order.type_time,
    expiration: order.time_expiration,
    expiration_utc: toIsoUtc(order.time_expiration * 1000, clock),
    ...(order.pulled && { pulled: pulledView(order) }),
  };
}

export const HistoryOrderView = OrderView.extend({
  state: z.enum(ORDER_STATES).nullable(),
  time_done_msc: brokerMs,
  time_done_utc: utc,
}).meta({ id: 'HistoryOrderView' });

export function historyOrderView(order: Order, clock: BrokerClock | null): z.infer<typeof HistoryOrderView> {
  const { state, time_done_msc } = order;
  return { ...orderView(order, clock), state, time_done_msc, time_done_utc: toIsoUtc(time_done_msc, clock) };
}

export const DealView = z
  .object({
    ...common,
    order: WireTicket,
    position: WireTicket,
    type: z.enum(DEAL_TYPES).nullable(),
    entry: z.enum(DEAL_ENTRIES),
    reason: z.enum(REASONS),
    volume: z.number(),
    price: z.number(),
    profit: z.number(),
    commission: z.number(),
    swap: z.number(),
    fee: z.number(),
    time_msc: brokerMs,
    time_utc: utc,
  })
  .meta({ id: 'DealView' });

export function dealView(deal: Deal, clock: BrokerClock | null): z.infer<typeof DealView> {
  const { type, entry, reason, volume, price, profit, commission, swap, fee, time_msc } = deal;
  return {
    ...commonOf(deal),
    order: wireTicket(deal.order),
    position: wireTicket(deal.position_id),
    type,
    entry,
    reason,
    volume,
    price,
    profit,
    commission,
    swap,
    fee,
    time_msc,
    time_utc: toIsoUtc(time_msc, clock),
  };
}
