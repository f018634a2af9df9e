import Big from 'big.js';
import { invalid } from '../platform/errors.js';
import { snapToTick } from '../trading/grid.js';
import { defaultPipSize } from '../trading/pips.js';
import { describeGap, isOutOfReach } from '../trading/plausible-levels.js';
import type { SymbolSpec } from '../trading/records.js';
import { describeNearestStop, type Anchor } from '../trading/rejection-facts.js';
import type { SizeOrder } from './sizing.dto.js';

/** The price of a stop that was given as a price, in pips or in points. It refuses one that cannot be meant. */
export function stopPrice(
  { side, sl, sl_pips, sl_points = 0 }: Pick<SizeOrder, 'side' | 'sl' | 'sl_pips' | 'sl_points'>,
  entry: number,
  from: Anchor,
  symbol: SymbolSpec,
): number {
  const distance =
    sl_pips === undefined ? Big(sl_points).times(symbol.point) : Big(sl_pips).times(defaultPipSize(symbol));
  const stop = snapToTick(sl ?? Big(entry).plus(side === 'buy' ? distance.neg() : distance), symbol);
  const field = sl !== undefined ? 'sl' : sl_pips !== undefined ? 'sl_pips' : 'sl_points';
  if (isOutOfReach('sl', stop, [entry])) {
    throw invalid(`${field} puts the stop at ${stop}, ${describeGap(stop, entry)} ${entry}. Is it in another unit?`);
  }
  if (stop > 0 && (side === 'buy' ? stop < entry : stop > entry)) return stop;
  const place = side === 'buy' ? 'between 0 and' : 'above';
  throw invalid(
    `${field} puts the stop at ${stop}, but a ${side}'s stop lies ${place} its entry, ${entry}. ` +
      describeNearestStop(side, from, symbol),
  );
}
