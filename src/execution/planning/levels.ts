/** From an alert's levels to prices on the symbol's grid. */
import Big from 'big.js';
import { snapToTick, sum } from '../../trading/grid.js';
import { stopsDistance } from '../../trading/nearest-legal.js';
import { dealingPrice, type SymbolSpec, type Tick } from '../../trading/records.js';
import { opposite, type Side } from '../../trading/vocabulary.js';
import type { Ladder } from '../lanes/lanes.js';
import type { Level, PendingEntry, Rung } from '../instructions/instruction.js';
import { verdict, type Verdict } from './reasons.js';

/** Parts that add up to this much are the whole position, so that three of 33 leave nothing. */
const WHOLE_PERCENT = 99;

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
  rungs?: Ladder['rungs'];
}

export interface AskedLevels {
  sl?: Level | 'clear';
  tp?: Level | Rung[] | 'clear';
}

/** How far `to` lies from `from` in the direction in which `side` gains. */
export function gain(side: Side, from: Big.BigSource, to: Big.BigSource): Big {
  return side === 'buy' ? Big(to).minus(from) : Big(from).minus(to);
}

export function ahead(side: Side, from: Big.BigSource, distance: Big): Big {
  return side === 'buy' ? Big(from).plus(distance) : Big(from).minus(distance);
}

export function closingPrice(side: Side, quote: Quote): number {
  return dealingPrice(opposite(side), quote);
}

/** A distance in price. A percentage is of `from`. */
export function distanceOf(
  unit: Exclude<Level['unit'], 'price'>,
  value: number,
  from: number,
  { spec, pipSize }: Instrument,
): Big {
  return Big(value).times({ pips: pipSize, points: spec.point, percent: Big(from).div(100), distance: 1 }[unit]);
}

/** A distance is laid from `from` in the direction in which `side` gains. */
export function priceOf({ unit, value }: Level, side: Side, from: number, instrument: Instrument): number {
  const price = unit === 'price' ? value : ahead(side, from, distanceOf(unit, value, from, instrument));
  return snapToTick(price, instrument.spec);
}

export function priceLevels({ sl, tp }: AskedLevels, side: Side, entry: number, instrument: Instrument): Prices {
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

export function coversAll(rungs: readonly { part: number }[]): boolean {
  return sum(rungs.map(({ part }) => part)) >= WHOLE_PERCENT;
}

/** `from` is the price at which the position would close now, or a pending order's own. */
export function refuseLevels({ sl, tp, rungs = [] }: Prices, side: Side, from: number, spec: SymbolSpec) {
  const least = stopsDistance(spec);
  const refuse = (name: string, price: number | undefined, toward: Side, room: Big): Verdict | undefined => {
    const distance = gain(toward, from, price ?? 0);
    if (!price || (price > 0 && distance.gt(0) && distance.gte(room))) return undefined;
    const place = `${room.gt(0) ? `at least ${room.toFixed()} ` : ''}${toward === 'buy' ? 'above' : 'below'} ${from}`;
    const found = price > 0 ? `comes to ${price}` : 'comes to no price above 0';
    return verdict('invalid_stops', `The ${name} ${found}, but for a ${side} it must lie ${place}. Check its unit.`);
  };
  return (
    refuse('stop loss', sl, opposite(side), least) ??
    refuse('take profit', tp, side, least) ??
    refuse('first rung', rungs[0]?.price, side, Big(0))
  );
}

export function pendingPrice(
  { type, at }: Pick<PendingEntry, 'type' | 'at'>,
  side: Side,
  quote: Quote,
  instrument: Instrument,
): number | Verdict {
  const market = dealingPrice(side, quote);
  const toward = type === 'limit' ? opposite(side) : side;
  const price = priceOf(at, toward, market, instrument);
  const least = stopsDistance(instrument.spec);
  const distance = gain(toward, market, price);
  if (price > 0 && distance.gt(0) && distance.gte(least)) return price;
  const place = `${least.gt(0) ? `at least ${least.toFixed()} ` : ''}${toward === 'buy' ? 'above' : 'below'}`;
  return verdict(
    'invalid_entry',
    `A ${side} ${type} order must lie ${place} the price, ${market}, and this is at ${price}.`,
  );
}

export function describeLevels({ sl, tp, rungs = [] }: Prices): string {
  const levels = [
    ...(sl === undefined ? [] : [`stop loss ${sl || 'off'}`]),
    ...rungs.map(({ price, part }) => `${part}% off at ${price}`),
    ...(tp === undefined || (tp === 0 && rungs.length > 0) ? [] : [`take profit ${tp || 'off'}`]),
  ];
  return levels.join(', ');
}
