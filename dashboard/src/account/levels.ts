/** A stop loss or a take profit, between pips and prices. */
import Big from 'big.js';
import { snapToTick } from '../../../src/trading/grid';
import { ahead, gain } from '../../../src/trading/levels';
import { opposite, type Side } from '../../../src/trading/vocabulary';

export const LEVEL_KINDS = ['sl', 'tp'] as const;
export type LevelKind = (typeof LEVEL_KINDS)[number];

/** What can be changed on an open position or a pending order. */
export type Term = LevelKind | 'price';
export const TERM_NAMES: Record<Term, string> = { sl: 'Stop loss', tp: 'Take profit', price: 'Price' };

export interface PriceGrid {
  digits: number;
  tick_size: number;
  pip_size: number;
}

export interface Level {
  value: number;
  unit: 'price' | 'pips';
}

export function priceOfLevel(kind: LevelKind, { value, unit }: Level, side: Side, entry: number, grid: PriceGrid) {
  if (unit === 'price') return value;
  return snapToTick(ahead(kind === 'tp' ? side : opposite(side), entry, Big(value).times(grid.pip_size)), grid);
}

/** What is wrong with a level that lies on the other side of `from`, if it does. */
export function wrongSide(kind: LevelKind, side: Side, from: number, price: number, written: string) {
  const gained = gain(side, from, price);
  if (kind === 'tp' ? gained.gt(0) : gained.lt(0)) return undefined;
  return `must lie ${(kind === 'tp') === (side === 'buy') ? 'above' : 'below'} ${written} for a ${side}`;
}

/** Negative where the trade loses. */
export function pipsGained(side: Side, entry: number, price: number, { pip_size }: PriceGrid): number {
  return gain(side, entry, price).div(pip_size).round(1).toNumber() + 0;
}

export function signedPips(pips: number): string {
  return `${pips > 0 ? '+' : ''}${pips} ${Math.abs(pips) === 1 ? 'pip' : 'pips'}`;
}
