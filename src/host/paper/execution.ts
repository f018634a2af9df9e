/** Carrying out a request, and the broker's answer to it. */
import { sum } from '../../trading/grid.js';
import { NO_TICKET, dealingPrice, type TradeRequest, type TradeResult } from '../../trading/records.js';
import { RETCODE, retcodeName } from '../../trading/retcodes.js';
import { closeBy, fillOrder, finishOrder, newOrder } from './dealing.js';
import type { Desk } from './desk.js';
import type { BookedOrder } from './entries.js';
import { isRefusal, review, type Plan, type Refusal } from './rules.js';
import { toLots } from './units.js';

const CUT_COMMENT_LENGTH = 16;

/** Divides a market order's steps into those of its deals. */
export type Portioning = (steps: number) => number[];

type Outcome = Partial<Pick<TradeResult, 'order' | 'deal' | 'volume' | 'price'>>;

export function execute(desk: Desk, request: TradeRequest, portioning?: Portioning): TradeResult {
  const plan = admit(desk, request);
  return isRefusal(plan) ? resultOf(desk, request, plan) : carryOut(desk, request, plan, portioning);
}

/** A closed market is left out of `review` because `order_check` does not reveal one. */
export function admit(desk: Desk, request: TradeRequest): Plan | Refusal {
  return desk.holds('market_closed') ? RETCODE.MARKET_CLOSED : review(desk, request);
}

export function carryOut(desk: Desk, request: TradeRequest, plan: Plan, portioning?: Portioning): TradeResult {
  const done = (outcome?: Outcome) => resultOf(desk, request, RETCODE.DONE, outcome);
  switch (plan.action) {
    case 'deal': {
      const order = orderFor(desk, request, plan);
      const deals = fillOrder(desk, order, plan.trade, portioning?.(plan.trade.steps));
      const volume = sum(deals.map((deal) => deal.volume));
      const retcode = volume < order.volume_initial ? RETCODE.DONE_PARTIAL : RETCODE.DONE;
      const deal = deals[0]?.ticket ?? NO_TICKET;
      return resultOf(desk, request, retcode, { order: order.ticket, deal, volume, price: order.price_open });
    }
    case 'pending': {
      const order = orderFor(desk, request, plan);
      desk.books.post('order', order);
      return done({ order: order.ticket, volume: order.volume_initial, price: order.price_open });
    }
    case 'sltp':
      desk.books.post('position', { ...plan.position, ...plan.levels, time_update_msc: desk.nowMsc });
      return done();
    case 'modify':
      desk.books.post('order', { ...plan.order, ...plan.terms });
      return done({ order: plan.order.ticket });
    case 'remove':
      finishOrder(desk, plan.order, 'canceled');
      return done({ order: plan.order.ticket });
    case 'close_by': {
      const order = orderFor(desk, request, plan);
      const { ticket, volume, price } = closeBy(desk, order, plan.position, plan.by);
      return done({ order: order.ticket, deal: ticket, volume, price });
    }
  }
}

export function orderFor(
  desk: Desk,
  request: TradeRequest,
  plan: Extract<Plan, { action: 'deal' | 'pending' | 'close_by' }>,
): BookedOrder {
  const { symbol, type, magic } = request;
  const comment = keptComment(desk, request);
  switch (plan.action) {
    case 'deal': {
      const { instrument, side, steps, position } = plan.trade;
      const volume_initial = toLots(steps, instrument);
      const price_open = dealingPrice(side, desk.quote(instrument));
      const position_id = request.position === NO_TICKET ? NO_TICKET : position?.identifier;
      return newOrder(desk, { symbol, type, magic, comment, volume_initial, price_open, position_id, ...plan.levels });
    }
    case 'pending': {
      const volume_initial = toLots(plan.steps, plan.instrument);
      return newOrder(desk, { symbol, type, magic, comment, volume_initial, ...plan.terms });
    }
    case 'close_by':
      return newOrder(desk, {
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

export function resultOf(desk: Desk, request: TradeRequest, retcode: number, outcome: Outcome = {}): TradeResult {
  const instrument = desk.find(request.symbol);
  const quote = instrument && desk.quote(instrument);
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

function keptComment(desk: Desk, { comment }: TradeRequest): string {
  if (desk.holds('comment_blank')) return '';
  if (desk.holds('comment_replaced')) return 'dealer';
  return desk.holds('comment_cut') ? comment.slice(0, CUT_COMMENT_LENGTH) : comment;
}
