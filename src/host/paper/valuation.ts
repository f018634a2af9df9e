/** What positions and the account are worth, now or after a trade. */
import { dealingPrice, type CheckResult } from '../../trading/records.js';
import { SIDES, opposite, type Side } from '../../trading/vocabulary.js';
import type { Desk } from './desk.js';
import type { OpenPosition } from './entries.js';
import { addToTotals, totalStake, type Totals } from './holding.js';
import type { Instrument } from './instruments.js';
import { hedgedMarginOf, profitOf } from './money.js';
import { swapOn } from './swap.js';
import { roundToCent, toLots, toPoints, toSteps } from './units.js';

export type Figures = Omit<CheckResult, 'retcode' | 'comment'>;

/** A deal at the current quote. */
export interface Trade {
  instrument: Instrument;
  side: Side;
  steps: number;
  /** The position that it adds to, reduces or reverses. Without one it opens its own. */
  position: OpenPosition | undefined;
}

/** How many of a trade's steps close its position. The rest open or add. */
export function closingSteps({ instrument, side, steps, position }: Trade): number {
  return position && position.type !== side ? Math.min(steps, toSteps(position.volume, instrument)) : 0;
}

export function closingPrice(desk: Desk, position: OpenPosition): number {
  return dealingPrice(opposite(position.type), desk.quote(desk.instrumentOf(position)));
}

export function positionProfit(desk: Desk, position: OpenPosition, lots: number, closePrice: number): number {
  const instrument = desk.instrumentOf(position);
  const stake = { side: position.type, lots, openPoints: toPoints(position.price_open, instrument) };
  return roundToCent(profitOf(instrument, stake, toPoints(closePrice, instrument), desk));
}

export function floatingProfit(desk: Desk, position: OpenPosition): number {
  return positionProfit(desk, position, position.volume, closingPrice(desk, position));
}

/** Negative, as MT5 books it. */
export function commissionOf(desk: Desk, trade: Trade): number {
  const openedLots = toLots(trade.steps - closingSteps(trade), trade.instrument);
  return roundToCent(-openedLots * (desk.books.settings.commission_per_lot ?? 0));
}

export function accountFigures(desk: Desk): Figures {
  let profit = 0;
  let margin = 0;
  for (const { instrument, totals, positions, swap } of desk.books.holdings.values()) {
    if (positions.size === 0) continue;
    for (const side of SIDES) {
      const closePoints = toPoints(dealingPrice(opposite(side), desk.quote(instrument)), instrument);
      profit += roundToCent(profitOf(instrument, totalStake(totals, side, instrument), closePoints, desk));
    }
    profit += swap;
    margin += symbolMargin(desk, instrument, totals);
  }
  return figures(desk, desk.books.balance, profit, margin);
}

/** Like MT5's, this forecast leaves out the spread that a new position starts by losing. */
export function figuresAfter(desk: Desk, now: Figures, trade: Trade): Figures {
  const { instrument, side, position } = trade;
  const price = dealingPrice(side, desk.quote(instrument));
  const closing = closingSteps(trade);
  const before = desk.books.holding(instrument.name).totals;

  let after = addToTotals(before, side, trade.steps - closing, toPoints(price, instrument));
  let realised = 0;
  if (position && closing > 0) {
    after = addToTotals(after, position.type, -closing, toPoints(position.price_open, instrument));
    const lots = toLots(closing, instrument);
    realised = positionProfit(desk, position, lots, price) + swapOn(position, lots);
  }
  const margin = now.margin - symbolMargin(desk, instrument, before) + symbolMargin(desk, instrument, after);
  return figures(desk, now.balance + realised + commissionOf(desk, trade), now.profit - realised, margin);
}

/** A trade that needs no more margin is never refused for money, so an account in trouble can always get out. */
export function canAfford(desk: Desk, trade: Trade): boolean {
  if (closingSteps(trade) === trade.steps) return true;
  const now = accountFigures(desk);
  const after = figuresAfter(desk, now, trade);
  return after.margin_free >= 0 || after.margin <= now.margin;
}

function symbolMargin(desk: Desk, instrument: Instrument, totals: Totals): number {
  const [buys, sells] = [totalStake(totals, 'buy', instrument), totalStake(totals, 'sell', instrument)];
  return roundToCent(hedgedMarginOf(instrument, buys, sells, desk));
}

function figures({ books }: Desk, balance: number, profit: number, unroundedMargin: number): Figures {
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
