/** How orders become deals, and deals shape positions. */
import { difference, sum, weightedPrice } from '../../trading/grid.js';
import { NO_TICKET, dealingPrice, type Deal } from '../../trading/records.js';
import { opposite, type DealType, type OrderState } from '../../trading/vocabulary.js';
import type { TradeContext } from './trade-context.js';
import type { BookedOrder, OpenPosition } from './entries.js';
import { swapOn } from './swap.js';
import { roundToCent, toLots, toSteps } from './units.js';
import { closingSteps, commissionOf, positionProfit, type MarketTrade } from './valuation.js';

type OrderEssentials = Pick<BookedOrder, 'symbol' | 'type' | 'volume_initial' | 'magic' | 'comment'>;

/** An order with a new ticket. The caller adds it to the books. */
export function newOrder(context: TradeContext, fields: OrderEssentials & Partial<BookedOrder>): BookedOrder {
  return {
    ticket: context.books.newOrderTicket(),
    symbol: fields.symbol,
    type: fields.type,
    state: 'placed',
    reason: fields.reason ?? 'expert',
    volume_initial: fields.volume_initial,
    volume_current: fields.volume_initial,
    price_open: fields.price_open ?? 0,
    price_stoplimit: fields.price_stoplimit ?? 0,
    sl: fields.sl ?? 0,
    tp: fields.tp ?? 0,
    type_time: fields.type_time ?? 'gtc',
    time_expiration: fields.time_expiration ?? 0,
    magic: fields.magic,
    comment: fields.comment,
    position_id: fields.position_id ?? NO_TICKET,
    position_by_id: fields.position_by_id ?? NO_TICKET,
    time_setup_msc: context.nowMsc,
    time_done_msc: 0,
  };
}

export function finishOrder(context: TradeContext, order: BookedOrder, state: OrderState): void {
  context.books.post('order_done', { ...order, state, time_done_msc: context.nowMsc });
}

/** Makes one deal for each of `portions`, which are volumes in steps, and cancels any rest of the order. */
export function fillOrder(
  context: TradeContext,
  order: BookedOrder,
  trade: MarketTrade,
  portions = [trade.steps],
): Deal[] {
  let { position } = trade;
  let unfilledSteps = trade.steps;
  const deals = portions.map((steps) => {
    const portion = { ...trade, steps, position };
    const deal = makeDeal(context, order, portion);
    position = reshape(context, order, portion, deal);
    unfilledSteps -= steps;
    return deal;
  });
  const position_id = deals.at(-1)?.position_id ?? NO_TICKET;
  const filled = { ...order, position_id, volume_current: toLots(unfilledSteps, trade.instrument) };
  finishOrder(context, filled, unfilledSteps === 0 ? 'filled' : 'partial');
  return deals;
}

/** Closes a whole position without a request, as for a stop loss or a stop-out. */
export function liquidate(
  context: TradeContext,
  position: OpenPosition,
  reason: 'sl' | 'tp' | 'so',
  comment: string,
): void {
  const { symbol, magic, volume } = position;
  const instrument = context.instrumentOf(position);
  const side = opposite(position.type);
  const price_open = dealingPrice(side, context.quote(instrument));
  const order = newOrder(context, { symbol, type: side, volume_initial: volume, price_open, reason, magic, comment });
  fillOrder(context, order, { instrument, side, steps: toSteps(volume, instrument), position });
}

/** Each position closes at the other's open price, which saves a spread. The first deal carries all the profit. */
export function closeBy(context: TradeContext, order: BookedOrder, position: OpenPosition, by: OpenPosition): Deal {
  const volume = order.volume_initial;
  const close = (closed: OpenPosition, price: number, profit: number) => {
    const terms = { type: opposite(closed.type), entry: 'out_by', volume, price, profit, commission: 0 } as const;
    const deal = postDeal(context, order, { ...terms, position_id: closed.identifier, swap: swapOn(closed, volume) });
    if (volume === closed.volume) context.books.post('position_closed', closed.ticket);
    else context.books.post('position', reducedBy(deal, closed));
    return deal;
  };
  const deal = close(position, by.price_open, positionProfit(context, position, volume, by.price_open));
  close(by, position.price_open, 0);
  finishOrder(context, { ...order, volume_current: 0 }, 'filled');
  return deal;
}

/** A deal that only moves money, such as a deposit or a bonus. */
export function transfer(context: TradeContext, type: DealType, amount: number, comment = ''): void {
  const origin = { ticket: NO_TICKET, symbol: '', reason: 'client', magic: NO_TICKET, comment } as const;
  const terms = { type, entry: 'in', volume: 0, price: 0, commission: 0, swap: 0 } as const;
  postDeal(context, origin, { ...terms, position_id: NO_TICKET, profit: roundToCent(amount) });
}

function makeDeal(context: TradeContext, order: BookedOrder, trade: MarketTrade): Deal {
  const { instrument, side, steps, position } = trade;
  const price = dealingPrice(side, context.quote(instrument));
  const closing = closingSteps(trade);
  return postDeal(context, order, {
    position_id: position?.identifier ?? order.ticket,
    type: side,
    entry: closing === 0 ? 'in' : closing === steps ? 'out' : 'inout',
    volume: toLots(steps, instrument),
    price,
    profit: position && closing > 0 ? positionProfit(context, position, toLots(closing, instrument), price) : 0,
    commission: commissionOf(context, trade),
    swap: position ? swapOn(position, toLots(closing, instrument)) : 0,
  });
}

function postDeal(
  context: TradeContext,
  order: Pick<BookedOrder, 'ticket' | 'symbol' | 'reason' | 'magic' | 'comment'>,
  terms: Pick<Deal, 'position_id' | 'type' | 'entry' | 'volume' | 'price' | 'profit' | 'commission' | 'swap'>,
): Deal {
  const deal: Deal = {
    ticket: context.books.newDealTicket(),
    order: order.ticket,
    position_id: terms.position_id,
    symbol: order.symbol,
    type: terms.type,
    entry: terms.entry,
    reason: order.reason,
    volume: terms.volume,
    price: terms.price,
    profit: terms.profit,
    commission: terms.commission,
    swap: terms.swap,
    fee: 0,
    magic: order.magic,
    comment: order.comment,
    time_msc: context.nowMsc,
  };
  context.books.post('deal', deal);
  return deal;
}

/** Posts the position as the deal leaves it, and returns it unless it is closed. */
function reshape(context: TradeContext, order: BookedOrder, trade: MarketTrade, deal: Deal): OpenPosition | undefined {
  const before = trade.position;
  const after = positionAfter(order, trade, deal, context.books.netting);
  if (before && before.ticket !== after?.ticket) context.books.post('position_closed', before.ticket);
  if (after) context.books.post('position', after);
  return after;
}

function positionAfter(order: BookedOrder, trade: MarketTrade, deal: Deal, netting: boolean): OpenPosition | undefined {
  const { position, side } = trade;
  const opened: OpenPosition = {
    ticket: order.ticket,
    identifier: deal.position_id,
    symbol: order.symbol,
    type: side,
    volume: deal.volume,
    price_open: deal.price,
    sl: order.sl,
    tp: order.tp,
    magic: order.magic,
    comment: order.comment,
    time_msc: deal.time_msc,
    time_update_msc: deal.time_msc,
  };
  if (!position) return opened;
  if (deal.entry === 'inout') return { ...opened, volume: difference(deal.volume, position.volume) };

  if (deal.entry === 'in') {
    // The order's levels replace the position's, zeros included.
    const price_open = weightedPrice([{ volume: position.volume, price: position.price_open }, deal]);
    const { ticket, time_msc, swap = 0 } = position;
    return { ...opened, ticket, time_msc, swap, volume: sum([position.volume, deal.volume]), price_open };
  }

  const rest = reducedBy(deal, position);
  const comment = netting ? order.comment : position.comment;
  return rest.volume === 0 ? undefined : { ...rest, magic: order.magic, comment };
}

function reducedBy(deal: Deal, position: OpenPosition): OpenPosition {
  const volume = difference(position.volume, deal.volume);
  return { ...position, volume, swap: roundToCent((position.swap ?? 0) - deal.swap), time_update_msc: deal.time_msc };
}
