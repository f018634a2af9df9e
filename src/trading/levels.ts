/** From levels as a trader states them (pips, percent, a ladder) to prices on the symbol's grid. */
import Big from 'big.js';
import { difference, snapToTick, sum } from './grid.js';
import { dealingPrice, type SymbolSpec, type Tick } from './records.js';
import { opposite, type Side } from './vocabulary.js';

/** Parts that add up to this much are the whole position, so that three of 33 leave nothing. */
const WHOLE_PERCENT = 99;

export const MAX_RUNGS = 10;

/** The units of a stop, of a target, and of a profit or a trailing distance. */
export const LEVEL_UNITS = ['pips', 'points', 'price', 'percent', 'distance'] as const;
export const TARGET_UNITS = [...LEVEL_UNITS, 'r'] as const;
export const DISTANCE_UNITS = ['pips', 'points', 'percent', 'distance', 'r'] as const;

/** `percent` is of the price, and `distance` is in the symbol's own price units. */
export type DistanceUnit = 'pips' | 'points' | 'percent' | 'distance';

export interface Distance<InR extends 'r' = never> {
  unit: DistanceUnit | InR;
  value: number;
}

/** A price, or a distance from the entry price. A `Level<'r'>` can also be in R, which `withoutR` must convert first. */
export interface Level<InR extends 'r' = never> {
  unit: 'price' | DistanceUnit | InR;
  value: number;
  /** For a stop at a price: how much further from the market it goes. */
  bufferPips?: number;
  /** The sender gave a bare number, and the unit comes from a setting. */
  defaultUnit?: true;
}

/** `part` is the percentage of the position to close there. */
export interface Rung<InR extends 'r' = never> extends Level<InR> {
  part: number;
}

/** A rung with its price worked out. */
export interface PricedRung {
  price: number;
  part: number;
}

export type Quote = Pick<Tick, 'bid' | 'ask'>;

/** A broker's symbol, with the size of a pip on it. */
export interface Instrument {
  spec: SymbolSpec;
  pipSize: number;
}

/** Left out, a level stays as it is. 0 removes it. */
export interface Prices {
  sl?: number;
  tp?: number;
  /** Set whenever `tp` is: empty unless it is a ladder. */
  rungs?: PricedRung[];
}

export interface StatedLevels {
  sl?: Level | 'clear';
  tp?: Level | Rung[] | 'clear';
}

/** How far `to` lies from `from` in the direction in which `side` gains. */
export function gain(side: Side, from: Big.BigSource, to: Big.BigSource): Big {
  return side === 'buy' ? Big(to).minus(from) : Big(from).minus(to);
}

/** The price that lies `distance` from `from` in the direction in which `side` gains. */
export function ahead(side: Side, from: Big.BigSource, distance: Big): Big {
  return side === 'buy' ? Big(from).plus(distance) : Big(from).minus(distance);
}

export function closingPrice(side: Side, quote: Quote): number {
  return dealingPrice(opposite(side), quote);
}

/** A bare number is in pips. */
export function asDistance<InR extends 'r' = never>(given: number | Distance<InR>): Distance<InR> {
  return typeof given === 'number' ? { unit: 'pips', value: given } : given;
}

/** A distance in price. A percentage is of `from`. */
export function distanceOf(unit: DistanceUnit, value: number, from: number, { spec, pipSize }: Instrument): Big {
  return Big(value).times({ pips: pipSize, points: spec.point, percent: Big(from).div(100), distance: 1 }[unit]);
}

/** A distance is laid from `from`, and a buffer from its price, in the direction in which `side` gains. */
export function priceOf(level: Level, side: Side, from: number, instrument: Instrument): number {
  const { unit, value, bufferPips = 0 } = level;
  const price =
    unit === 'price'
      ? ahead(side, value, distanceOf('pips', bufferPips, from, instrument))
      : ahead(side, from, distanceOf(unit, value, from, instrument));
  return snapToTick(price, instrument.spec);
}

export function priceLevels({ sl, tp }: StatedLevels, side: Side, entry: number, instrument: Instrument): Prices {
  // A level that comes to 0 must be refused, where MT5 would take it for "none".
  const at = (level: Level, toward: Side) => priceOf(level, toward, entry, instrument) || -1;
  const stop = sl && { sl: sl === 'clear' ? 0 : at(sl, opposite(side)) };
  if (!tp) return { ...stop };
  if (!Array.isArray(tp)) return { ...stop, tp: tp === 'clear' ? 0 : at(tp, side), rungs: [] };

  const rungs = tp.map((rung) => ({ price: at(rung, side), part: rung.part }));
  rungs.sort((a, b) => gain(side, b.price, a.price).toNumber());
  // The broker's take-profit closes everything, so a ladder that is to leave a part running has none.
  return { ...stop, tp: coversAll(tp) ? rungs.pop()?.price : 0, rungs };
}

/** The percentage of the position that these rungs leave, which a last rung without a part takes. */
export function partLeftBy(rungs: readonly { part?: number }[]): number {
  return difference(100, sum(rungs.map(({ part = 0 }) => part)));
}

export function coversAll(rungs: readonly { part: number }[]): boolean {
  return sum(rungs.map(({ part }) => part)) >= WHOLE_PERCENT;
}

export function describeLevels({ sl, tp, rungs = [] }: Prices): string {
  const levels = [
    ...(sl === undefined ? [] : [`stop loss ${sl || 'off'}`]),
    ...rungs.map(({ price, part }) => `${part}% off at ${price}`),
    ...(tp === undefined || (tp === 0 && rungs.length > 0) ? [] : [`take profit ${tp || 'off'}`]),
  ];
  return levels.join(', ');
}

export function hasLevels(held: { sl: number; tp: number }, { sl = held.sl, tp = held.tp }: Prices): boolean {
  return held.sl === sl && held.tp === tp;
}
