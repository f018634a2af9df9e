/** Trades that a person makes in their own MT5. The broker's rules apply to them, but injected send faults do not. */
import { TerminalFailure } from '../../protocol/failure.js';
import type { ManualResult, ManualTrade } from '../../protocol/paper.js';
import { chooseFilling } from '../../trading/filling.js';
import { BLANK_REQUEST, NO_TICKET, dealingPrice, type TradeRequest } from '../../trading/records.js';
import { RETCODE, refusalAdvice } from '../../trading/retcodes.js';
import { opposite, type Side } from '../../trading/vocabulary.js';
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
  if (plan.action !== 'deal') {
    carryOut(context, request, plan);
    return { position: request.position, order: NO_TICKET, deal: NO_TICKET };
  }
  const order = { ...orderFor(context, request, plan), reason: 'client', comment: '' } as const;
  const [deal] = fillOrder(context, order, plan.trade);
  // A netted position keeps its ticket until it changes sides.
  const position = (deal?.entry !== 'inout' && plan.trade.position?.ticket) || order.ticket;
  return { position, order: order.ticket, deal: deal?.ticket ?? NO_TICKET };
}

function requestFor(context: TradeContext, trade: ManualTrade): TradeRequest {
  if (trade.action === 'open') {
    return { ...marketOrder(context, trade.symbol, trade.type, trade.volume), sl: trade.sl ?? 0, tp: trade.tp ?? 0 };
  }
  const held = context.books.positions.get(trade.position);
  if (!held) throw new TerminalFailure('bad_command', `The account has no open position ${trade.position}.`);
  const { ticket: position, symbol } = held;
  return trade.action === 'close'
    ? { ...marketOrder(context, symbol, opposite(held.type), trade.volume ?? held.volume), position }
    : { ...BLANK_REQUEST, action: 'sltp', symbol, position, sl: trade.sl ?? held.sl, tp: trade.tp ?? held.tp };
}

function marketOrder(context: TradeContext, symbol: string, type: Side, volume: number): TradeRequest {
  const price = dealingPrice(type, context.quote(context.listed(symbol)));
  const type_filling = chooseFilling(type, fillingRules(context.books.settings));
  return { ...BLANK_REQUEST, symbol, type, volume, price, type_filling };
}

function refusal(retcode: RejectionCode): TerminalFailure {
  return new TerminalFailure('bad_command', `The broker refused it (${retcode}). ${refusalAdvice(retcode) ?? ''}`);
}
