/** The stop that `default_stop` gives to an entry without one. */
import Big from 'big.js';
import type { Pricer } from '../../market/risk-pricing.service.js';
import { floorToStep, sum } from '../../trading/grid.js';
import type { Breach } from '../../trading/limits.js';
import { nearestLegalPrice } from '../../trading/nearest-legal.js';
import type { SymbolSpec } from '../../trading/records.js';
import type { Stake } from '../../trading/risk.js';
import { tighterStop } from '../../trading/stops.js';

/** On most symbols the loss grows evenly with the distance, and the second try is right. */
const MAX_TRIES = 5;
/**
 * The farthest that a default stop lies from the price. A small order's stop could otherwise be at a price that no
 * broker takes.
 */
const MAX_SHARE_OF_PRICE = 0.25;

/** The stop at which `entry` loses `money`, or just less. The broker measures its stops level from `closesAt`. */
export async function stopLosing(
  money: number,
  entry: Stake,
  { spec, closesAt, pricer }: { spec: SymbolSpec; closesAt: number; pricer: Pricer },
): Promise<number | Breach> {
  const { side, price, lots } = entry;
  const nearest = nearestLegalPrice(closesAt, side === 'buy' ? 'below' : 'above', spec);
  const costs = sum(Object.values({ ...pricer.commissionOn(entry.symbol) }));
  const allowed = Big(money).div(lots).minus(costs);
  const farthest = Big(price).times(MAX_SHARE_OF_PRICE);

  let distance = farthest;
  for (let tries = 0; tries < MAX_TRIES && allowed.gt(0); tries++) {
    const steps = floorToStep(distance, spec.tick_size);
    const sl = Big(price)
      .plus(side === 'buy' ? -steps : steps)
      .toNumber();
    if (sl !== nearest && tighterStop(side, sl, nearest) === sl) break;
    const perLot = await pricer.perLot({ ...entry, sl });
    if (perLot === null) break;
    const loss = Big(perLot).minus(costs);
    const share = allowed.div(loss);
    // Good enough if it loses within 1% of the allowed money, cannot go further, or the tries are running out.
    if (share.gte(1) && (share.lte(1.01) || distance.eq(farthest) || tries >= MAX_TRIES - 2)) return sl;
    distance = Big(Math.min(share.times(steps).toNumber(), farthest.toNumber()));
  }
  const value = await pricer.total([{ ...entry, sl: nearest }]);
  return value !== null && value <= money ? nearest : { rule: 'default_stop', limit: money, value };
}
