/** Pairs one position's deals into trades. Every cent of every deal ends up in exactly one fill. Pure. */
import Big from 'big.js';
import { isTrade } from '../../trading/deals.js';
import { difference, roundMoney, sum } from '../../trading/grid.js';
import { compareTickets, NO_TICKET, type Ticket } from '../../trading/records.js';
import { opposite, TRANSFERS, type Side } from '../../trading/vocabulary.js';
import type { Effect, Fill, KnownDeal } from '../fill.js';

/** A position from open to flat. A netted one that is reversed becomes a new trade, though MT5 keeps its identifier. */
export interface PairedTrade {
  side: Side;
  /** Oldest first. The first is a buy or a sell. */
  fills: [Fill, ...Fill[]];
  heldLots: number;
  /** It closes lots whose opening is not in the broker's history. */
  incomplete: boolean;
  /** The first deal of the position's next trade. No later deal can change this one. */
  reversedBy: Ticket | null;
}

/** A buy, a sell, or a charge on a position. */
export function hasPosition({ deal }: KnownDeal): boolean {
  return isTrade(deal) || (deal.position_id !== NO_TICKET && !TRANSFERS.includes(deal.type));
}

/** A deal that is no buy or sell. */
export function moneyFill(known: KnownDeal): Fill {
  const fill = wholeFill(known, TRANSFERS.includes(known.deal.type) ? 'transfer' : 'charge');
  return fill.effect === 'transfer' ? fill : { ...fill, profit: 0, fee: sum([fill.fee, fill.profit]) };
}

/**
 * `carried` is the opening part of a reversal whose earlier trades are settled, and so are not among `deals`.
 * `loose` are the charges from before the first buy or sell that is known.
 */
export function pairDeals(
  deals: readonly KnownDeal[],
  currencyDigits: number,
  carried?: Fill,
): { trades: PairedTrade[]; loose: Fill[] } {
  const trades: PairedTrade[] = [];
  const loose: Fill[] = [];
  const add = (fill: Fill) => {
    const side = sideOfTrade(fill);
    let trade = trades.at(-1);
    if (trade?.side === side) trade.fills.push(fill);
    else {
      if (trade) trade.reversedBy = fill.deal.ticket;
      trade = { side, fills: [fill], heldLots: 0, incomplete: fill.effect !== 'opens', reversedBy: null };
      trades.push(trade);
    }
    const heldLots = sum([trade.heldLots, fill.effect === 'opens' ? fill.lots : -fill.lots]);
    trade.heldLots = Math.max(0, heldLots);
    trade.incomplete ||= heldLots < 0;
  };

  if (carried) add(carried);
  for (const known of deals.toSorted((a, b) => compareTickets(a.deal.ticket, b.deal.ticket))) {
    const [{ type, entry }, last] = [known.deal, trades.at(-1)];
    if (!isTrade(known.deal)) (last?.fills ?? loose).push(moneyFill(known));
    else if (entry !== 'inout') add(wholeFill(known, entry === 'in' ? 'opens' : 'closes'));
    else splitReversal(known, last?.side === type ? undefined : last, currencyDigits).forEach(add);
  }
  return { trades, loose };
}

function sideOfTrade({ deal, effect }: Fill): Side {
  const dealt = deal.type === 'buy' ? 'buy' : 'sell';
  return effect === 'opens' ? dealt : opposite(dealt);
}

function wholeFill({ deal, facts, at, timeAssumed }: KnownDeal, effect: Effect): Fill {
  const { profit, commission, swap, fee } = deal;
  return { deal, facts, at, timeAssumed, effect, lots: isTrade(deal) ? deal.volume : 0, profit, commission, swap, fee };
}

/**
 * The profit and the swap are the old trade's. Brokers charge on the way in, on the way out or both, so the new trade
 * pays for each lot what the old one paid to open, and the rest was for closing. Without that rate, they share by lots.
 */
function splitReversal(known: KnownDeal, old: PairedTrade | undefined, currencyDigits: number): Fill[] {
  const whole = wholeFill(known, 'closes');
  const heldLots = old?.heldLots ?? 0;
  const lots = difference(whole.lots, heldLots);
  if (lots <= 0) return [whole];
  const opening = old?.fills.find((fill) => fill.effect === 'opens' && fill.lots > 0) ?? whole;
  const share = (cost: 'commission' | 'fee') => {
    const atRate = roundMoney(Big(opening[cost]).times(lots).div(opening.lots), currencyDigits);
    return Math.min(Math.max(atRate, Math.min(0, whole[cost])), Math.max(0, whole[cost]));
  };
  const [commission, fee] = [share('commission'), share('fee')];
  return [
    { ...whole, lots: heldLots, commission: difference(whole.commission, commission), fee: difference(whole.fee, fee) },
    { ...whole, effect: 'opens', lots, profit: 0, swap: 0, commission, fee },
  ];
}
