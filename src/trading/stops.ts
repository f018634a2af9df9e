/** Comparing stop losses. A stop of 0 is none, which is wider than any. */
import Big from 'big.js';
import { isOnGrid } from './grid.js';
import { stopsDistance, type PriceRules } from './nearest-legal.js';
import { dealingPrice, type SymbolSpec, type Tick } from './records.js';
import { EXECUTIONS, isMarketType, opposite, type OrderType, type Side } from './vocabulary.js';

export interface Levels {
  sl: number;
  tp: number;
}

export function tightensStop(position: { type: Side; sl: number }, sl: number | undefined): boolean {
  if (!sl) return false;
  if (position.sl === 0) return true;
  return position.type === 'buy' ? sl > position.sl : sl < position.sl;
}

export function widensStop({ type, sl: before }: { type: Side; sl: number }, sl: number | undefined): boolean {
  return sl !== undefined && tightensStop({ type, sl }, before);
}

export function tighterStop(side: Side, a: number, b: number): number {
  return tightensStop({ type: side, sl: a }, b) ? b : a;
}

export function widerStop(side: Side, a: number, b: number): number {
  return tightensStop({ type: side, sl: a }, b) ? a : b;
}

/** The levels of one position that stands for several: those that are reached last. None if any of them has none. */
export function widestLevels(side: Side, all: readonly Levels[]): Levels {
  const [low, high] = side === 'buy' ? (['sl', 'tp'] as const) : (['tp', 'sl'] as const);
  const widest = (name: keyof Levels, pick: (...prices: number[]) => number) =>
    all.length === 0 || all.some((levels) => levels[name] === 0) ? 0 : pick(...all.map((levels) => levels[name]));
  return { sl: 0, tp: 0, [low]: widest(low, Math.min), [high]: widest(high, Math.max) };
}

/** Those of the levels that a broker takes on a position or an order that stands at `price`. The others become 0. */
function levelsLegalAt(side: Side, price: number, { sl, tp }: Levels, rules?: PriceRules): Levels {
  const clears = (level: number, above: boolean) => {
    const room = above ? Big(level).minus(price) : Big(price).minus(level);
    return room.gt(0) && room.gte(rules ? stopsDistance(rules) : 0) ? level : 0;
  };
  return { sl: clears(sl, side === 'sell'), tp: clears(tp, side === 'buy') };
}

/**
 * Whether a rejection of a market order's levels can mean that the broker takes none on an opening order. Some that
 * execute at the market do not. Levels that are known to be wrong never lead to an order without them.
 */
export function mayBeRefusedOnEntry(
  { type, sl = 0, tp = 0 }: Partial<Levels> & { type: OrderType },
  spec: SymbolSpec,
  quote: Pick<Tick, 'bid' | 'ask'>,
): boolean {
  const atTheMarket = ['market', 'exchange'].includes(EXECUTIONS[spec.execution_mode] ?? '');
  if (!isMarketType(type) || !atTheMarket || (!sl && !tp)) return false;
  const legal = levelsLegalAt(type, dealingPrice(opposite(type), quote), { sl, tp }, spec);
  return legal.sl === sl && legal.tp === tp && [sl, tp].every((level) => level >= 0 && isOnGrid(level, spec.tick_size));
}

/**
 * The levels for an order that adds to a netted position. MT5 gives the whole position the order's levels, zeros
 * included, so the order has to carry the position's own, unless its stop is tighter or it names a target.
 *
 * A pending order at `price` cannot carry a level that lies on the wrong side of that price. The position reaches such
 * a level first, and the order then opens a position of its own.
 */
export function levelsOfAdd(
  side: Side,
  asked: Partial<Levels>,
  position: Levels,
  pending?: { price: number; rules?: PriceRules },
): Levels {
  const kept = pending ? levelsLegalAt(side, pending.price, position, pending.rules) : position;
  return { sl: tighterStop(side, asked.sl ?? 0, kept.sl), tp: asked.tp ?? kept.tp };
}
