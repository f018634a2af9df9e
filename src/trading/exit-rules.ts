/** Trailing, break-even, ladders and closing times: their terms, and what they call for at a given price. */
import Big from 'big.js';
import { closableShare, difference, nextCloseLots, sum, withoutBinaryTail, type VolumeRules } from './grid.js';
import {
  ahead,
  asDistance,
  closingPrice,
  distanceOf,
  gain,
  type Distance,
  type DistanceUnit,
  type Instrument,
  type PricedRung,
  type Prices,
  type Quote,
} from './levels.js';
import { stopsDistance } from './nearest-legal.js';
import type { Position, SymbolSpec } from './records.js';
import { tightensStop } from './stops.js';
import { opposite, type Side } from './vocabulary.js';

/** Without a step a stop would move on every tick, and prop firms close accounts that send 2,000 requests a day. */
const DEFAULT_STEPS_PER_DISTANCE = 10;

/** A bare number is in pips, and so is `distance` unless `unit` gives another. `step` and `start` can be 0. */
export interface Trailing<InR extends 'r' = never> {
  distance: number;
  unit?: Exclude<DistanceUnit, 'pips'> | InR;
  step?: number;
  start?: number | Distance<InR>;
}

/** A bare number is in pips. Without a `trigger` the stop moves as soon as it can. `offset` can be 0. */
export interface BreakEven<InR extends 'r' = never> {
  trigger?: number | Distance<InR>;
  offset?: number;
  /** `offset` counts from the price that pays for commission and swap, and not from the entry price. */
  coversCosts?: true;
}

export interface Ladder {
  /** Part of the idempotency keys of its closes, so a new ladder needs a new id. */
  id: string;
  /** The rungs that Fillgate closes: all but the one that is the broker's take-profit. */
  rungs: LadderRung[];
  /** The key of the pending entry that it was given with. `ladderFrom` then counts it from that order's last price. */
  ofOrder?: string;
}

interface LadderRung extends PricedRung {
  /** From its pending order's price. Left out for a rung that was stated as a price. */
  distance?: number;
}

/** What a plan has carried out: how many of its ladder's first rungs, and whether the stop is at break-even or better. */
export interface StepsDone {
  rungs: number;
  breakEven: boolean;
}

/** Rules are laid over one another, as when an entry adds to a netted position. Null then removes an earlier rule. */
export interface ExitRules {
  trailing?: Trailing | null;
  breakEven?: BreakEven | null;
  ladder?: Ladder | null;
  closeAtMs?: number | null;
}

export interface PositionPrices extends Pick<Position, 'type' | 'price_open' | 'sl' | 'tp'> {
  /** How far past its entry it must close to pay for its commission and swap. Left out, 0. */
  costDistance?: number;
}

export function mergeRules(oldestFirst: readonly ExitRules[]): ExitRules {
  return oldestFirst.reduce<ExitRules>((earlier, later) => ({ ...earlier, ...later }), {});
}

export function hasRules({ trailing, breakEven, ladder, closeAtMs }: ExitRules): boolean {
  return Boolean(trailing ?? breakEven ?? ladder ?? closeAtMs);
}

/** A pending order's ladder, with the order at `entry`. A rung at a price that the order has reached or passed is no target. */
export function ladderFrom(ladder: Ladder, side: Side, entry: number): Ladder {
  const rungs = ladder.rungs
    .map((rung) =>
      rung.distance ? { ...rung, price: ahead(side, withoutBinaryTail(entry), Big(rung.distance)).toNumber() } : rung,
    )
    .filter(({ price }) => gain(side, entry, price).gt(0))
    .sort((a, b) => gain(side, b.price, a.price).toNumber());
  return { ...ladder, rungs };
}

export function isTimeUp({ closeAtMs }: ExitRules, nowMs: number): boolean {
  return (closeAtMs ?? Infinity) <= nowMs;
}

/** Whether the next stop depends on the position's costs. They take several reads, so nobody asks for them earlier. */
export function needsCosts(position: PositionPrices, { breakEven }: ExitRules, quote: Quote, instrument: Instrument) {
  return breakEven?.coversCosts === true && hasGained(breakEven.trigger ?? 0, position, quote, instrument);
}

function hasGained(needed: number | Distance, position: PositionPrices, quote: Quote, instrument: Instrument): boolean {
  const { type: side, price_open: entry } = position;
  const { unit, value } = asDistance(needed);
  return gain(side, entry, closingPrice(side, quote)).gte(distanceOf(unit, value, entry, instrument));
}

/** All that the rules call for now: a stop to move to, and the percentage of the position that is to be closed by now. */
export function dueExits(
  position: PositionPrices,
  rules: ExitRules,
  quote: Quote,
  instrument: Instrument,
): { sl?: number; part: number } {
  const part =
    rules.ladder && !isFrozen(position, quote, instrument.spec) ? partReached(rules.ladder, position, quote) : 0;
  return { sl: nextStop(position, rules, quote, instrument), part };
}

/** The stop to move to, if there is a tighter one that the broker would take. */
export function nextStop(
  position: PositionPrices,
  { trailing, breakEven }: ExitRules,
  quote: Quote,
  instrument: Instrument,
) {
  const { type: side } = position;
  const { spec, pipSize } = instrument;
  if (isFrozen(position, quote, spec)) return undefined;

  const pips = (count = 0) => Big(count).times(pipSize);
  const price = closingPrice(side, quote);
  const leastGap = leastStopGap(spec);

  const stops: number[] = [];
  if (breakEven && hasGained(breakEven.trigger ?? 0, position, quote, instrument)) {
    const stop = breakEvenStop(position, breakEven, instrument);
    if (gain(side, stop, price).gte(leastGap)) stops.push(stop);
  }
  if (trailing && (trailing.start === undefined || hasGained(trailing.start, position, quote, instrument))) {
    const distance = distanceOf(trailing.unit ?? 'pips', trailing.distance, price, instrument);
    const gap = distance.gt(leastGap) ? distance : leastGap;
    const step = trailing.step === undefined ? gap.div(DEFAULT_STEPS_PER_DISTANCE) : pips(trailing.step);
    // Rounded away from the price, so that the grid never takes the stop inside the stops level.
    const stop = onGrid(ahead(opposite(side), price, gap), opposite(side), spec);
    if (position.sl === 0 || gain(side, position.sl, stop).gte(step)) stops.push(stop);
  }
  const tighter = stops.filter((stop) => stop > 0 && tightensStop(position, stop));
  if (tighter.length === 0) return undefined;
  return side === 'buy' ? Math.max(...tighter) : Math.min(...tighter);
}

export function breakEvenStop(position: PositionPrices, breakEven: BreakEven, { spec, pipSize }: Instrument): number {
  const { type: side, price_open: entry, costDistance = 0 } = position;
  const past = Big(breakEven.offset ?? 0)
    .times(pipSize)
    .plus(breakEven.coversCosts ? costDistance : 0);
  // Rounded into the profit, so that the grid never makes it a loss. An average price can have a binary tail.
  return onGrid(ahead(side, withoutBinaryTail(entry), past), side, spec);
}

/** How near to the price the broker takes a stop. */
export function leastStopGap(spec: SymbolSpec): Big {
  const room = stopsDistance(spec);
  return room.gt(spec.tick_size) ? room : Big(spec.tick_size);
}

/** Rounded in the direction in which `toward` gains. */
export function onGrid(price: Big, toward: Side, spec: SymbolSpec): number {
  return price
    .div(spec.tick_size)
    .round(0, toward === 'buy' ? Big.roundUp : Big.roundDown)
    .times(spec.tick_size)
    .round(spec.digits)
    .toNumber();
}

/** Near one of its levels, a position can be neither changed nor closed. */
export function isFrozen({ type, sl, tp }: PositionPrices, quote: Quote, spec: SymbolSpec): boolean {
  const reach = Big(spec.freeze_level).times(spec.point);
  const price = closingPrice(type, quote);
  return reach.gt(0) && [sl, tp].some((level) => level !== 0 && Big(level).minus(price).abs().lte(reach));
}

/** The percentage of the position that the rungs which the price has reached add up to. */
export function partReached({ rungs }: Ladder, { type }: PositionPrices, quote: Quote): number {
  return sum(rungs.filter(({ price }) => gain(type, price, closingPrice(type, quote)).gte(0)).map(({ part }) => part));
}

/** The lots to close now that `part` percent is due in all; 0 for none. A part too small to close by itself goes with the next rung. */
export function rungLots(part: number, openLots: number, closedLots: number, spec: VolumeRules): number {
  const due = difference(closableShare(sum([openLots, closedLots]), part, spec) ?? 0, closedLots);
  return due >= spec.volume_min ? nextCloseLots(due, spec) : 0;
}

/** How many of the first rungs have closed their part. One that was too small counts once a later one has closed. */
export function closedRungs({ rungs }: Ladder, openLots: number, closedLots: number, spec: VolumeRules): number {
  const parts = rungs.map((_, index) => sum(rungs.slice(0, index + 1).map(({ part }) => part)));
  const settled = parts.filter((part) => rungLots(part, openLots, closedLots, spec) === 0);
  const shares = settled.map((part) => closableShare(sum([openLots, closedLots]), part, spec));
  const last = shares.at(-1);
  return closedLots > 0 && last ? shares.indexOf(last) + 1 : 0;
}

/** What each rung would close, in words. Undefined where the take-profit is no ladder. */
export function describeLadder({ rungs = [], tp }: Prices, lots: number, spec: VolumeRules): string | undefined {
  if (rungs.length === 0) return undefined;
  let [reached, closedLots] = [0, 0];
  const closes = rungs.map(({ price, part }) => {
    reached = sum([reached, part]);
    const due = rungLots(reached, difference(lots, closedLots), closedLots, spec);
    closedLots = sum([closedLots, due]);
    return { due, price };
  });
  const early = closes.map(({ due, price }) => `${due || 'nothing'} at ${price}`).join(', ');
  const why = closes.some(({ due }) => due === 0) ? ` No part can be under ${spec.volume_min} lots.` : '';
  const rest = difference(lots, closedLots);
  const last = tp ? `${rest} at the take profit, ${tp}` : `leaves ${rest} to run on`;
  return `Of ${lots} lots, the ladder closes ${early} and ${last}.${why}`;
}
