/** Carrying out a request, and the broker's answer to it. */
import { sum } from '../../trading/grid.js';
import { NO_TICKET, dealingPrice, type TradeRequest, type TradeResult } from '../../trading/records.js';
import { RETCODE, retcodeName } from '../../trading/retcodes.js';
import { closeBy, fillOrder, finishOrder, newOrder } from './dealing.js';
import type { TradeContext } from './trade-context.js';
import type { BookedOrder } from './entries.js';
import { isRejection, checkRules, type AcceptedRequest, type RejectionCode } from './rules.js';
import { toLots } from './units.js';

const CUT_COMMENT_LENGTH = 16;

/** Splits a market order's volume, in steps, into the volumes of its deals. */
export type Portioning = (steps: number) => number[];

type FillDetails = Partial<Pick<TradeResult, 'order' | 'deal' | 'volume' | 'price'>>;

export function execute(context: TradeContext, request: TradeRequest, portioning?: Portioning): TradeResult {
  const plan = acceptRequest(context, request);
  return isRejection(plan) ? resultOf(context, request, plan) : carryOut(context, request, plan, portioning);
}

/** A closed market is left out of `review` because `order_check` does not reveal one. */
export function acceptRequest(context: TradeContext, request: TradeRequest): AcceptedRequest | RejectionCode {
  return context.hasFault('market_closed') ? RETCODE.MARKET_CLOSED : checkRules(context, request);
}

export function carryOut(
  context: TradeContext,
  request: TradeRequest,
  plan: AcceptedRequest,
  portioning?: Portioning,
): TradeResult {
  const done = (outcome?: FillDetails) => resultOf(context, request, RETCODE.DONE, outcome);
  switch (plan.action) {
    case 'deal': {
      const order = orderFor(context, request, plan);
      const deals = fillOrder(context, order, plan.trade, portioning?.(plan.trade.steps));
      const volume = sum(deals.map((deal) => deal.volume));
      const retcode = volume < order.volume_initial ? RETCODE.DONE_PARTIAL : RETCODE.DONE;
      const deal = deals[0]?.ticket ?? NO_TICKET;
      return resultOf(context, request, retcode, { order: order.ticket, deal, volume, price: order.price_open });
    }
    case 'pending': {
      const order = orderFor(context, request, plan);
      context.books.post('order', order);
      return done({ order: order.ticket, volume: order.volume_initial, price: order.price_open });
    }
    case 'sltp':
      context.books.post('position', { ...plan.position, ...plan.levels, time_update_msc: context.nowMsc });
      return done();
    case 'modify':
      context.books.post('order', { ...plan.order, ...plan.terms });
      return done({ order: plan.order.ticket });
    case 'remove':
      finishOrder(context, plan.order, 'canceled');
      return done({ order: plan.order.ticket });
    case 'close_by': {
      const order = orderFor(context, request, plan);
      const { ticket, volume, price } = closeBy(context, order, plan.position, plan.by);
      return done({ order: order.ticket, deal: ticket, volume, price });
    }
  }
}

type OrderPlan = Extract<AcceptedRequest, { action: 'deal' | 'pending' | 'close_by' }>;

export function orderFor(context: TradeContext, request: TradeRequest, plan: OrderPlan): BookedOrder {
  const order = draftOrder(context, request, plan);
  const { comment } = request;
  if (order.comment !== comment) context.books.post('comment_sent', { order: order.ticket, comment });
  return order;
}

function draftOrder(context: TradeContext, request: TradeRequest, plan: OrderPlan): BookedOrder {
  const { symbol, type, magic } = request;
  const comment = keptComment(context, request);
  switch (plan.action) {
    case 'deal': {
      const { instrument, side, steps, position } = plan.trade;
      const volume_initial = toLots(steps, instrument);
      const price_open = dealingPrice(side, context.quote(instrument));
      const position_id = request.position === NO_TICKET ? NO_TICKET : position?.identifier;
      return newOrder(context, {
        symbol,
        type,
        magic,
        comment,
        volume_initial,
        price_open,
        position_id,
        ...plan.levels,
      });
    }
    case 'pending': {
      const volume_initial = toLots(plan.steps, plan.instrument);
      return newOrder(context, { symbol, type, magic, comment, volume_initial, ...plan.terms });
    }
    case 'close_by':
      return newOrder(context, {
        symbol: plan.position.symbol,
        type: 'close_by',
        magic,
        comment,
        volume_initial: Math.min(plan.position.volume, plan.by.volume),
        price_open: plan.by.price_open,
        position_id: plan.position.identifier,
        position_by_id: plan.by.identifier,
      });
  }
}

export function resultOf(
  context: TradeContext,
  request: TradeRequest,
  retcode: number,
  outcome: FillDetails = {},
): TradeResult {
  const instrument = context.find(request.symbol);
  const quote = instrument && context.quote(instrument);
  return {
    retcode,
    comment: retcodeComment(retcode),
    order: outcome.order ?? NO_TICKET,
    deal: outcome.deal ?? NO_TICKET,
    volume: outcome.volume ?? 0,
    price: outcome.price ?? 0,
    bid: quote?.bid ?? 0,
    ask: quote?.ask ?? 0,
    retcode_external: 0,
  };
}

/** In the style of a real server's: `Invalid stops`, `No money`. */
export function retcodeComment(retcode: number): string {
  if (retcode === RETCODE.DONE) return 'Request executed';
  const words = retcodeName(retcode).replace('TRADE_RETCODE_', '').replaceAll('_', ' ');
  return words.charAt(0) + words.slice(1).toLowerCase();
}

function keptComment(context: TradeContext, { comment }: TradeRequest): string {
  if (context.hasFault('comment_blank')) return '';
  if (context.hasFault('comment_replaced')) return 'dealer';
  return context.hasFault('comment_cut') ? comment.slice(0, CUT_COMMENT_LENGTH) : comment;
}
