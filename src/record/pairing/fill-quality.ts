/** How late a fill was, and how far from the price that was wanted. Pure. */
import Big from 'big.js';
import { isComparable } from '../../execution/instructions/signal.js';
import { compact } from '../../trading/compact.js';
import { roundMoney } from '../../trading/grid.js';
import type { DealFacts, Fill } from '../fill.js';

/** Above 0, the fill was worse. `money` is in the account's currency, and null if the terminal cannot price the symbol. */
export interface Slippage {
  price: number;
  points: number;
  money: number | null;
}

/** Fills store it, so a field never changes its meaning. What was not measured is left out. */
export interface FillQuality {
  signalToArrivalMs?: number;
  arrivalToSendMs?: number;
  sendToAnswerMs?: number;
  againstSignal?: Slippage;
  againstQuote?: Slippage;
  /** For a pending order, a stop loss or a take profit. */
  againstLevel?: Slippage;
}

export function hasPriceToCompare({ origin, level }: DealFacts): boolean {
  return Boolean(level ?? origin?.dealing?.quote ?? origin?.dealing?.signalPrice);
}

export function qualityOf(fill: Fill, lotValue: number | null, currencyDigits: number): FillQuality | null {
  const { deal, lots, facts } = fill;
  const { signalMs, signalPrice, arrivedMs, sentMs, answeredMs, quote } = facts.origin?.dealing ?? {};
  const against = (price: number | undefined): Slippage | undefined => {
    // A close-by deals at the other position's opening price, and not at the market.
    if (!price || !facts.point || deal.entry === 'out_by') return undefined;
    const worseBy = deal.type === 'buy' ? Big(deal.price).minus(price) : Big(price).minus(deal.price);
    const money = lotValue === null ? null : roundMoney(worseBy.times(lots).times(lotValue), currencyDigits);
    return { price, points: roundMoney(worseBy.div(facts.point), 1), money };
  };
  // A sender whose clock runs ahead of ours does not show how late it was.
  const isAhead = signalMs !== undefined && arrivedMs !== undefined && signalMs > arrivedMs;
  const quality = compact({
    signalToArrivalMs: isAhead ? undefined : between(signalMs, arrivedMs),
    arrivalToSendMs: between(arrivedMs, sentMs),
    sendToAnswerMs: between(sentMs, answeredMs),
    againstSignal: signalPrice && isComparable(signalPrice, deal.price) ? against(signalPrice) : undefined,
    againstQuote: against(quote),
    againstLevel: against(facts.level),
  });
  return Object.keys(quality).length > 0 ? quality : null;
}

/** Never below 0, though the two times may be from different machines. */
function between(fromMs: number | undefined, toMs: number | undefined): number | undefined {
  return fromMs === undefined || toMs === undefined ? undefined : Math.max(0, toMs - fromMs);
}
