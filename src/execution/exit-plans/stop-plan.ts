/** What trailing, break-even and a ladder call for at the present price. */
import Big from 'big.js';
import { sum } from '../../trading/grid.js';
import { stopsDistance } from '../../trading/nearest-legal.js';
import type { Position, SymbolSpec } from '../../trading/records.js';
import { tightensStop } from '../../trading/stops.js';
import { opposite } from '../../trading/vocabulary.js';
import type { Ladder, Management } from '../lanes/lanes.js';
import { ahead, closingPrice, distanceOf, gain, type Instrument, type Quote } from '../planning/levels.js';

/** Without a step a stop would move on every tick, and prop firms close accounts that send 2,000 requests a day. */
const DEFAULT_STEPS_PER_DISTANCE = 10;

type Held = Pick<Position, 'type' | 'price_open' | 'sl' | 'tp'>;

/** The stop to move to, if there is a tighter one that the broker would take. */
export function nextStop(position: Held, { trailing, breakEven }: Management, quote: Quote, instrument: Instrument) {
  const { type: side, price_open: entry } = position;
  const { spec, pipSize } = instrument;
  if (isFrozen(position, quote, spec)) return undefined;

  const pips = (count = 0) => Big(count).times(pipSize);
  const price = closingPrice(side, quote);
  const profit = gain(side, entry, price);
  const room = stopsDistance(spec);
  const leastGap = room.gt(spec.tick_size) ? room : Big(spec.tick_size);
  // Rounded away from the price, so that the grid never takes a stop inside the stops level.
  const onGrid = (stop: Big) =>
    stop
      .div(spec.tick_size)
      .round(0, side === 'buy' ? Big.roundDown : Big.roundUp)
      .times(spec.tick_size)
      .round(spec.digits)
      .toNumber();

  const stops: number[] = [];
  if (breakEven && profit.gte(pips(breakEven.trigger))) {
    const stop = onGrid(ahead(side, entry, pips(breakEven.offset)));
    if (gain(side, stop, price).gte(leastGap)) stops.push(stop);
  }
  if (trailing && (trailing.start === undefined || profit.gte(pips(trailing.start)))) {
    const distance = distanceOf(trailing.unit ?? 'pips', trailing.distance, price, instrument);
    const gap = distance.gt(leastGap) ? distance : leastGap;
    const step = trailing.step === undefined ? gap.div(DEFAULT_STEPS_PER_DISTANCE) : pips(trailing.step);
    const stop = onGrid(ahead(opposite(side), price, gap));
    if (position.sl === 0 || gain(side, position.sl, stop).gte(step)) stops.push(stop);
  }
  const tighter = stops.filter((stop) => stop > 0 && tightensStop(position, stop));
  if (tighter.length === 0) return undefined;
  return side === 'buy' ? Math.max(...tighter) : Math.min(...tighter);
}

/** Near one of its levels, a position can be neither changed nor closed. */
export function isFrozen({ type, sl, tp }: Held, quote: Quote, spec: SymbolSpec): boolean {
  const reach = Big(spec.freeze_level).times(spec.point);
  const price = closingPrice(type, quote);
  return reach.gt(0) && [sl, tp].some((level) => level !== 0 && Big(level).minus(price).abs().lte(reach));
}

/** The percentage of the position that the rungs which the price has reached add up to. */
export function partReached({ rungs }: Ladder, { type }: Held, quote: Quote): number {
  return sum(rungs.filter(({ price }) => gain(type, price, closingPrice(type, quote)).gte(0)).map(({ part }) => part));
}
