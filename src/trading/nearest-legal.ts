/** The volumes and prices that a symbol's rules allow, nearest to one that they do not. */
import Big from 'big.js';
import { floorToStep, type VolumeRules } from './grid.js';
import type { SymbolSpec } from './records.js';

export type PriceRules = Pick<SymbolSpec, 'point' | 'tick_size' | 'stops_level'>;
export type Direction = 'above' | 'below';

/** The value itself if it is on the grid, and else the one on each side of it. */
export function neighboursOnGrid(value: number, step: number): number[] {
  const below = floorToStep(value, step);
  return below === value ? [value] : [below, Big(below).plus(step).toNumber()];
}

export function nearestVolumes(lots: number, { volume_min, volume_max, volume_step }: VolumeRules): number[] {
  if (lots <= volume_min) return [volume_min];
  if (lots >= volume_max) return [volume_max];
  return neighboursOnGrid(lots, volume_step).map((near) => Math.min(Math.max(near, volume_min), volume_max));
}

export function stopsDistance({ stops_level, point }: PriceRules): Big {
  return Big(stops_level).times(point);
}

/** The first price on the grid that keeps the stops level from `from`. With a level of 0 it must still lie beyond it. */
export function nearestLegalPrice(from: number, direction: Direction, rules: PriceRules): number {
  const room = Big(Math.max(rules.stops_level, 1)).times(rules.point);
  const edge = direction === 'above' ? Big(from).plus(room) : Big(from).minus(room);
  const rounding = direction === 'above' ? Big.roundUp : Big.roundDown;
  return edge.div(rules.tick_size).round(0, rounding).times(rules.tick_size).toNumber();
}
