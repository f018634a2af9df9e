/**
 * Whether a level can be meant as it is written. A number in the wrong unit often makes a level that a broker takes,
 * such as a stop at 25 on gold, and the position then has no stop that matters.
 */
import Big from 'big.js';

/** How many times above or below the price a level can lie. */
const REACH = { sl: 2, tp: 5 };

/** `prices` are those that it could be measured from: the market's, and a position's or an order's own. */
export function isOutOfReach(kind: keyof typeof REACH, level: number, prices: readonly number[]): boolean {
  const known = prices.filter((price) => price > 0);
  if (level <= 0 || known.length === 0) return false;
  return level * REACH[kind] < Math.min(...known) || level > Math.max(...known) * REACH[kind];
}

/** Such as "99% below". */
export function describeGap(level: number, price: number): string {
  const percent = Big(level).minus(price).abs().times(100).div(price);
  return `${percent.prec(percent.lt(100) ? 2 : 4).toFixed()}% ${level < price ? 'below' : 'above'}`;
}

interface Distance {
  /** The number as it was written. */
  value: number;
  /** What it comes to, in price. */
  gap: number;
  /** The unit was not written beside the number, and the number would do as a price on the level's side. */
  couldBePrice: boolean;
}

/**
 * Whether a number that was read as a distance is really a price. Being near the price is not enough, since 150 pips
 * on USDJPY at 150 are ordinary.
 */
export function looksLikePrice({ value, gap, couldBePrice }: Distance, price: number): boolean {
  const nearness = Math.abs(value - price) / price;
  if (nearness > 0.1) return false;
  const [isHuge, isTiny] = [gap / price > 0.05, gap / price < 0.0002];
  return isHuge || (!Number.isInteger(value) && (isTiny || (couldBePrice && nearness < 0.02)));
}
