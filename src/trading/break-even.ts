/** What a position has cost besides its price, which a break-even stop has to earn back. */
import Big from 'big.js';
import type { Deal, Position } from './records.js';
import { commissionOn, commissionsIn, type Commission } from './risk.js';

type KnownCommissions = ReadonlyMap<string, Partial<Commission>>;

/** What the position's own deals paid to open a lot. Undefined while they do not show. */
export function openingRateOf({ symbol }: Pick<Position, 'symbol'>, deals: readonly Deal[]): number | undefined {
  // A broker that reopens a position overnight does so free of charge, which says nothing of the rate.
  return commissionsIn(deals.filter(({ reason }) => reason !== 'other')).get(symbol)?.opening;
}

/**
 * The commission and fees for opening and closing the lots that are still open, less their swap, rounded up to the
 * cent. It is never below 0, so that swap which the position has earned does not put its stop on the losing side.
 */
export function costsOf(
  { symbol, volume, swap }: Pick<Position, 'symbol' | 'volume' | 'swap'>,
  openingRate: number | undefined,
  known: KnownCommissions,
): Big {
  const opening = openingRate ?? commissionOn(symbol, known).opening;
  const closing = known.get(symbol)?.closing ?? likelyClosingRate(opening, [...known.values()]);
  // A rate is a quotient that was cut to six decimals, and its last digit must not cost a cent.
  const charge = (rate: number) => Big(rate).times(volume).round(4).round(2, Big.roundUp);
  const costs = charge(opening).plus(charge(closing)).minus(swap);
  return costs.gt(0) ? costs : Big(0);
}

/** For a symbol that the account has never closed. Brokers charge on one side, or the same on both. */
function likelyClosingRate(opening: number, others: readonly Partial<Commission>[]): number {
  if (opening === 0) return Math.max(0, ...others.map((other) => (other.opening === 0 ? (other.closing ?? 0) : 0)));
  return others.some((other) => other.opening && other.closing === 0) ? 0 : opening;
}

/** The distance in price that earns `costs`, in whole ticks, where a move by `tried` earns `earned`. */
export function distanceEarning(costs: Big, tried: Big, earned: Big, tickSize: number): Big {
  return costs.times(tried).div(earned).div(tickSize).round(6).round(0, Big.roundUp).times(tickSize);
}
