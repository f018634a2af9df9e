/** Trades that a person makes in a terminal of their own. They meet the broker's rules, and no fault of a send. */
import { TerminalFailure } from '../../protocol/failure.js';
import type { ManualResult, ManualTrade } from '../../protocol/paper.js';
import { chooseFilling } from '../../trading/filling.js';
import { BLANK_REQUEST, NO_TICKET, dealingPrice, type TradeRequest } from '../../trading/records.js';
import { RETCODE, refusalAdvice } from '../../trading/retcodes.js';
import { opposite, type Side } from '../../trading/vocabulary.js';
import { fillOrder } from './dealing.js';
import type { Desk } from './desk.js';
import { admit, carryOut, orderFor } from './execution.js';
import { isRefusal, type Refusal } from './rules.js';
import { fillingRules } from './symbol-spec.js';

export function tradeByHand(desk: Desk, trade: ManualTrade): ManualResult {
  if (!desk.isPriced) throw refusal(RETCODE.PRICE_OFF);
  const request = requestFor(desk, trade);
  const plan = admit(desk, request);
  if (isRefusal(plan)) throw refusal(plan);
  if (plan.action !== 'deal') {
    carryOut(desk, request, plan);
    return { position: request.position, order: NO_TICKET, deal: NO_TICKET };
  }
  const order = { ...orderFor(desk, request, plan), reason: 'client', comment: '' } as const;
  const [deal] = fillOrder(desk, order, plan.trade);
  // A netted position keeps its ticket until it changes sides.
  const position = (deal?.entry !== 'inout' && plan.trade.position?.ticket) || order.ticket;
  return { position, order: order.ticket, deal: deal?.ticket ?? NO_TICKET };
}

function requestFor(desk: Desk, trade: ManualTrade): TradeRequest {
  if (trade.action === 'open') {
    return { ...marketOrder(desk, trade.symbol, trade.type, trade.volume), sl: trade.sl ?? 0, tp: trade.tp ?? 0 };
  }
  const held = desk.books.positions.get(trade.position);
  if (!held) throw new TerminalFailure('bad_command', `The account has no open position ${trade.position}.`);
  const { ticket: position, symbol } = held;
  return trade.action === 'close'
    ? { ...marketOrder(desk, symbol, opposite(held.type), trade.volume ?? held.volume), position }
    : { ...BLANK_REQUEST, action: 'sltp', symbol, position, sl: trade.sl ?? held.sl, tp: trade.tp ?? held.tp };
}

function marketOrder(desk: Desk, symbol: string, type: Side, volume: number): TradeRequest {
  const price = dealingPrice(type, desk.quote(desk.listed(symbol)));
  const type_filling = chooseFilling(type, fillingRules(desk.books.settings));
  return { ...BLANK_REQUEST, symbol, type, volume, price, type_filling };
}

function refusal(retcode: Refusal): TerminalFailure {
  return new TerminalFailure('bad_command', `The broker refused it (${retcode}). ${refusalAdvice(retcode) ?? ''}`);
}
