/** Trades that a person makes in their own MT5. The broker's rules apply to them, but injected send faults do not. */
import { TerminalFailure } from '../../protocol/failure.js';
import type { ManualResult, ManualTrade } from '../../protocol/paper.js';
import { chooseFilling } from '../../trading/filling.js';
import { BLANK_REQUEST, NO_TICKET, dealingPrice, type TradeRequest } from '../../trading/records.js';
import { RETCODE, refusalAdvice } from '../../trading/retcodes.js';
import { isMarketType, opposite, type Side } from '../../trading/vocabulary.js';
import { fillOrder } from './dealing.js';
import type { TradeContext } from './trade-context.js';
import { acceptRequest, carryOut, orderFor } from './execution.js';
import { isRejection, type RejectionCode } from './rules.js';
import { fillingRules } from './symbol-spec.js';

export function tradeByHand(context: TradeContext, trade: ManualTrade): ManualResult {
  if (!context.isPriced) throw refusal(RETCODE.PRICE_OFF);
  const request = requestFor(context, trade);
  const plan = acceptRequest(context, request);
  if (isRejection(plan)) throw refusal(plan);
  if (plan.action !== 'deal' && plan.action !== 'pending')
    return { position: request.position, order: carryOut(context, request, plan).order, deal: NO_TICKET };
  const reason = request.magic === NO_TICKET ? 'client' : 'expert';
  const order = { ...orderFor(context, request, plan), reason, comment: '' } as const;
  if (plan.action === 'pending') {
    context.books.post('order', order);
    return { position: NO_TICKET, order: order.ticket, deal: NO_TICKET };
  }
  const [deal] = fillOrder(context, order, plan.trade);
  // A netted position keeps its ticket until it changes sides.
  const position = (deal?.entry !== 'inout' && plan.trade.position?.ticket) || order.ticket;
  return { position, order: order.ticket, deal: deal?.ticket ?? NO_TICKET };
}

function requestFor(context: TradeContext, trade: ManualTrade): TradeRequest {
  if (trade.action === 'open') {
    const { symbol, type, volume, price = 0, sl = 0, tp = 0, magic = NO_TICKET } = trade;
    if (isMarketType(type)) return { ...marketOrder(context, symbol, type, volume), sl, tp, magic };
    const type_filling = chooseFilling(type, fillingRules(context.books.settings));
    return { ...BLANK_REQUEST, action: 'pending', symbol, type, volume, price, sl, tp, magic, type_filling };
  }
  if ('order' in trade) return changeOfOrder(context, trade);
  const held = context.books.positions.get(trade.position);
  if (!held) throw new TerminalFailure('bad_command', `The account has no open position ${trade.position}.`);
  const { ticket: position, symbol } = held;
  return trade.action === 'close'
    ? { ...marketOrder(context, symbol, opposite(held.type), trade.volume ?? held.volume), position }
    : { ...BLANK_REQUEST, action: 'sltp', symbol, position, sl: trade.sl ?? held.sl, tp: trade.tp ?? held.tp };
}

function changeOfOrder(context: TradeContext, trade: Extract<ManualTrade, { order: string }>): TradeRequest {
  const held = context.books.orders.get(trade.order);
  if (!held) throw new TerminalFailure('bad_command', `The account has no pending order ${trade.order}.`);
  const { ticket: order, symbol, type_time, time_expiration: expiration, price_stoplimit: stoplimit } = held;
  if (trade.action === 'cancel') return { ...BLANK_REQUEST, action: 'remove', symbol, order };
  const { price = held.price_open, sl = held.sl, tp = held.tp } = trade;
  return { ...BLANK_REQUEST, action: 'modify', symbol, order, price, stoplimit, sl, tp, type_time, expiration };
}

function marketOrder(context: TradeContext, symbol: string, type: Side, volume: number): TradeRequest {
  const price = dealingPrice(type, context.quote(context.listed(symbol)));
  const type_filling = chooseFilling(type, fillingRules(context.books.settings));
  return { ...BLANK_REQUEST, symbol, type, volume, price, type_filling };
}

function refusal(retcode: RejectionCode): TerminalFailure {
  return new TerminalFailure('bad_command', `The broker refused it (${retcode}). ${refusalAdvice(retcode) ?? ''}`);
}
