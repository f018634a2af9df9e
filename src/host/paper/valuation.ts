/** What positions and the account are worth, now or after a trade. */
import { dealingPrice, type CheckResult } from '../../trading/records.js';
import { SIDES, opposite, type Side } from '../../trading/vocabulary.js';
import type { TradeContext } from './trade-context.js';
import type { OpenPosition } from './entries.js';
import { addToTotals, totalOpenLots, type SideTotals } from './symbol-positions.js';
import type { PaperInstrument } from './instruments.js';
import { hedgedMarginOf, profitOf } from './money.js';
import { swapOn } from './swap.js';
import { roundToCent, toLots, toPoints, toSteps } from './units.js';

type MarginFigures = Omit<CheckResult, 'retcode' | 'comment'>;

/** A deal at the current quote. */
export interface MarketTrade {
  instrument: PaperInstrument;
  side: Side;
  steps: number;
  /** The position that it adds to, reduces or reverses. Without one it opens its own. */
  position: OpenPosition | undefined;
}

/** How much of a trade's volume, in steps, closes its position. The rest opens one or adds to it. */
export function closingSteps({ instrument, side, steps, position }: MarketTrade): number {
  return position && position.type !== side ? Math.min(steps, toSteps(position.volume, instrument)) : 0;
}

export function closingPrice(context: TradeContext, position: OpenPosition): number {
  return dealingPrice(opposite(position.type), context.quote(context.instrumentOf(position)));
}

export function positionProfit(
  context: TradeContext,
  position: OpenPosition,
  lots: number,
  closePrice: number,
): number {
  const instrument = context.instrumentOf(position);
  const openLots = { side: position.type, lots, openPoints: toPoints(position.price_open, instrument) };
  return roundToCent(profitOf(instrument, openLots, toPoints(closePrice, instrument), context));
}

export function floatingProfit(context: TradeContext, position: OpenPosition): number {
  return positionProfit(context, position, position.volume, closingPrice(context, position));
}

/** The commission is negative, as in MT5. */
export function commissionOf(context: TradeContext, trade: MarketTrade): number {
  const openedLots = toLots(trade.steps - closingSteps(trade), trade.instrument);
  return roundToCent(-openedLots * (context.books.settings.commission_per_lot ?? 0));
}

export function accountFigures(context: TradeContext): MarginFigures {
  let profit = 0;
  let margin = 0;
  for (const { instrument, totals, positions, swap } of context.books.bySymbol.values()) {
    if (positions.size === 0) continue;
    for (const side of SIDES) {
      const closePoints = toPoints(dealingPrice(opposite(side), context.quote(instrument)), instrument);
      profit += roundToCent(profitOf(instrument, totalOpenLots(totals, side, instrument), closePoints, context));
    }
    profit += swap;
    margin += symbolMargin(context, instrument, totals);
  }
  return figures(context, context.books.balance, profit, margin);
}

/** Like MT5's, this forecast leaves out the spread that a new position starts by losing. */
export function figuresAfter(context: TradeContext, now: MarginFigures, trade: MarketTrade): MarginFigures {
  const { instrument, side, position } = trade;
  const price = dealingPrice(side, context.quote(instrument));
  const closing = closingSteps(trade);
  const before = context.books.positionsIn(instrument.name).totals;

  let after = addToTotals(before, side, trade.steps - closing, toPoints(price, instrument));
  let realised = 0;
  if (position && closing > 0) {
    after = addToTotals(after, position.type, -closing, toPoints(position.price_open, instrument));
    const lots = toLots(closing, instrument);
    realised = positionProfit(context, position, lots, price) + swapOn(position, lots);
  }
  const margin = now.margin - symbolMargin(context, instrument, before) + symbolMargin(context, instrument, after);
  return figures(context, now.balance + realised + commissionOf(context, trade), now.profit - realised, margin);
}

/** A trade that needs no more margin is never refused for money, so an account in trouble can always get out. */
export function canAfford(context: TradeContext, trade: MarketTrade): boolean {
  if (closingSteps(trade) === trade.steps) return true;
  const now = accountFigures(context);
  const after = figuresAfter(context, now, trade);
  return after.margin_free >= 0 || after.margin <= now.margin;
}

function symbolMargin(context: TradeContext, instrument: PaperInstrument, totals: SideTotals): number {
  const [buys, sells] = [totalOpenLots(totals, 'buy', instrument), totalOpenLots(totals, 'sell', instrument)];
  return roundToCent(hedgedMarginOf(instrument, buys, sells, context));
}

function figures({ books }: TradeContext, balance: number, profit: number, unroundedMargin: number): MarginFigures {
  const equity = roundToCent(balance + books.credit + profit);
  const margin = roundToCent(unroundedMargin);
  return {
    balance: roundToCent(balance),
    profit: roundToCent(profit),
    equity,
    margin,
    margin_free: roundToCent(equity - margin),
    margin_level: margin > 0 ? (equity * 100) / margin : 0,
  };
}
