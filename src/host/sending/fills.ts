/** What an answer of `order_send` says about a fill. Pure. */
import { showsChange, type SendOutcome } from '../../protocol/send.js';
import { sum, weightedPrice } from '../../trading/grid.js';
import { NO_TICKET, type Deal, type Position, type Ticket, type TradeResult } from '../../trading/records.js';
import { RETCODE } from '../../trading/retcodes.js';
import type { Prepared } from './prepare.js';

export type Answered = Extract<SendOutcome, { kind: 'answered' }>;

export function isFill({ sent }: Prepared, { retcode }: TradeResult): boolean {
  const deals = sent.action === 'deal' || sent.action === 'close_by';
  return deals && (retcode === RETCODE.DONE || retcode === RETCODE.DONE_PARTIAL);
}

export function answered(prepared: Prepared, result: TradeResult, shown: boolean): Answered {
  const { sent, before, netted, withheld } = prepared;
  if (!isFill(prepared, result))
    return { kind: 'answered', sent, before, netted, withheld, result, position: NO_TICKET };
  return { kind: 'answered', sent, before, withheld, result, position: filledPosition(prepared, result), shown };
}

/** A position takes the ticket of the order that opened it, and of one that reverses it. */
function filledPosition({ sent, before, affected }: Prepared, result: TradeResult): Ticket {
  if (before) return sent.position;
  if (!affected) return result.order;
  const reverses = affected.type !== sent.type && (result.volume || sent.volume) > affected.volume;
  return reverses ? result.order : affected.ticket;
}

/** The server can answer before it knows the deal. Without an order ticket there is nothing to look it up by. */
export function lacksDeal({ sent }: Prepared, result: TradeResult): boolean {
  return sent.action === 'deal' && result.order !== NO_TICKET && (result.deal === NO_TICKET || result.price === 0);
}

/** Undefined until history holds the whole fill: an order's deals can show up one by one. */
export function withDeals({ sent }: Prepared, result: TradeResult, history: readonly Deal[]): TradeResult | undefined {
  const deals = history.filter((deal) => deal.order === result.order);
  const volume = sum(deals.map((deal) => deal.volume));
  const filledLots = result.volume || (result.retcode === RETCODE.DONE ? sent.volume : 0);
  const [first] = deals;
  if (!first || volume < filledLots) return undefined;
  return { ...result, deal: first.ticket, volume, price: weightedPrice(deals) };
}

/** Whether the symbol's positions have caught up with a fill. */
export function showsFill({ affected }: Prepared, positions: readonly Position[]): boolean {
  if (!affected) return positions.length > 0;
  const now = positions.find((open) => open.identifier === affected.identifier);
  return showsChange(affected, now);
}
