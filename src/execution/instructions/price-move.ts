/** The limit by which a copier or a hook skips an entry that has come too late for its price. Pure. */
import Big from 'big.js';

/** How far the price may lie from the leader's fill or the alert's price, either way. */
export interface PriceMoveLimit {
  unit: 'percent' | 'pips';
  value: number;
}

export function describeLimit({ unit, value }: PriceMoveLimit): string {
  return unit === 'pips' ? `${value} ${value === 1 ? 'pip' : 'pips'}` : `${value}%`;
}

/** The move in words, such as "12 pips". Undefined while it is within the limit. */
export function moveBeyond(limit: PriceMoveLimit, from: number, to: number, pipSize: number): string | undefined {
  const gap = Big(to).minus(from).abs();
  const move = limit.unit === 'pips' ? gap.div(pipSize) : gap.times(100).div(from);
  return move.lte(limit.value) ? undefined : describeLimit({ ...limit, value: move.prec(3, Big.roundUp).toNumber() });
}
