/** What the symbol's rules say about a request that the broker rejected, in words for a person or a model. */
import Big from 'big.js';
import { openingPrice } from './exposure.js';
import { isOnGrid, type VolumeRules } from './grid.js';
import type { Quote } from './levels.js';
import {
  nearestLegalPrice,
  nearestVolumes,
  neighboursOnGrid,
  stopsDistance,
  type Direction,
  type PriceRules,
} from './nearest-legal.js';
import { dealingPrice, type SymbolSpec, type TradeRequest } from './records.js';
import { RETCODE } from './retcodes.js';
import { isMarketType, isStopLimitType, opposite, sideOf, type OrderType, type Side } from './vocabulary.js';

interface Rejected {
  retcode: number;
  /** Its `type` is that of the order, or the side of the position, whose prices it sets. */
  request: Pick<TradeRequest, 'type' | 'volume' | 'price' | 'stoplimit' | 'sl' | 'tp'>;
  spec: VolumeRules & PriceRules & Pick<SymbolSpec, 'freeze_level'>;
  quote?: Quote;
}

/** A price that another one is measured from. */
export interface Anchor {
  name: string;
  price: number;
}

/** Where one of a request's prices has to lie. */
interface RequiredPlace {
  name: string;
  price: number;
  direction: Direction;
  from: Anchor;
}

/** The retcodes that `describeRejection` can add to, and those of them for which it wants the quote. */
export const ABOUT_PRICES: readonly number[] = [RETCODE.INVALID_PRICE, RETCODE.INVALID_STOPS];
export const ABOUT_RULES: readonly number[] = [...ABOUT_PRICES, RETCODE.INVALID_VOLUME, RETCODE.FROZEN];

export function describeRejection({ retcode, request, spec, quote }: Rejected): string | undefined {
  // A terminal gives zeros for a symbol whose properties it could not read.
  if (!(spec.volume_step > 0 && spec.tick_size > 0)) return undefined;
  switch (retcode) {
    case RETCODE.INVALID_VOLUME:
      return describeVolume(request.volume, spec);
    case RETCODE.INVALID_STOPS:
      return describeLevels(request, spec, quote);
    case RETCODE.INVALID_PRICE:
      return describeEntry(request, spec, quote);
    case RETCODE.FROZEN:
      return spec.freeze_level > 0 ? describeFreeze(spec) : undefined;
    default:
      return undefined;
  }
}

export function describeVolumeRules({ volume_min, volume_max, volume_step }: VolumeRules): string {
  return `The symbol trades from ${plain(volume_min)} to ${plain(volume_max)} lots, in steps of ${plain(volume_step)}.`;
}

/** For a stop loss that is too near or on the wrong side. */
export function describeNearestStop(side: Side, from: Anchor, rules: PriceRules): string {
  return describeEdge({ name: 'stop loss', direction: gainsOf(opposite(side)), from }, rules);
}

/** The broker measures a position's levels from the price at which it would close. */
export function closingAnchor(side: Side, quote: Quote): Anchor {
  return dealingAnchor(opposite(side), quote);
}

function describeVolume(lots: number, rules: VolumeRules): string {
  const nearest = nearestVolumes(lots, rules);
  if (nearest.includes(lots)) return `${describeVolumeRules(rules)} The broker refused ${plain(lots)} all the same.`;
  return `${describeVolumeRules(rules)} The nearest legal volume to ${plain(lots)} is ${either(nearest)}.`;
}

function describeLevels({ type, price, stoplimit, sl, tp }: Rejected['request'], rules: PriceRules, quote?: Quote) {
  const side = sideOf(type);
  const from = isMarketType(type)
    ? quote && closingAnchor(side, quote)
    : { name: "the order's price", price: openingPrice(type, price, stoplimit) };
  if (!from) return describePriceRules(rules);
  const placements = [
    { name: 'stop loss', price: sl, direction: gainsOf(opposite(side)), from },
    { name: 'take profit', price: tp, direction: gainsOf(side), from },
  ].filter((level) => level.price !== 0);
  return describePlacements(placements, rules);
}

function describeEntry({ type, price, stoplimit }: Rejected['request'], rules: PriceRules, quote?: Quote) {
  if (!quote) return describePriceRules(rules);
  const side = sideOf(type);
  const from = dealingAnchor(side, quote);
  if (isMarketType(type))
    return `The tick size is ${plain(rules.tick_size)}, and ${from.name} is ${plain(from.price)}.`;
  const trigger = { name: 'price', price, direction: pendingDirection(type), from };
  const limitFault = isStopLimitType(type) ? faultOfLimit(side, price, stoplimit, rules) : undefined;
  if (!limitFault) return describePlacements([trigger], rules);
  return sentences(faultOf(trigger, rules), limitFault, describeTickSize(rules));
}

function describePlacements(placements: RequiredPlace[], rules: PriceRules): string {
  const faults = placements.flatMap((placement) => faultOf(placement, rules) ?? []);
  if (faults.length > 0) return sentences(...faults, describeTickSize(rules));
  return sentences(
    ...placements.map((placement) => describeEdge(placement, rules)),
    describeTickSize(rules),
    'The request keeps to that now, so the price has moved or the broker has a stricter rule than it shows.',
  );
}

function faultOf(placement: RequiredPlace, rules: PriceRules): string | undefined {
  const { name, price, direction, from } = placement;
  const edge = nearestLegalPrice(from.price, direction, rules);
  if (direction === 'above' ? price >= edge : price <= edge) return faultOnGrid(name, price, rules);
  return `The ${name} is ${plain(price)}. ${describeEdge(placement, rules)}`;
}

/** The limit order that a stop-limit becomes must be a valid one when the market stands at the stop. */
function faultOfLimit(side: Side, stop: number, limit: number, rules: PriceRules): string | undefined {
  if (side === 'buy' ? limit <= stop : limit >= stop) return faultOnGrid('limit price', limit, rules);
  return `The limit price is ${plain(limit)}, and must not lie ${gainsOf(side)} the order's price, ${plain(stop)}.`;
}

function faultOnGrid(name: string, price: number, { tick_size }: PriceRules): string | undefined {
  if (isOnGrid(price, tick_size)) return undefined;
  const nearest = neighboursOnGrid(price, tick_size).filter((near) => near > 0);
  return `The ${name} is ${plain(price)}, which lies between two ticks: the nearest legal one is ${either(nearest)}.`;
}

function describeEdge({ name, direction, from }: Omit<RequiredPlace, 'price'>, rules: PriceRules): string {
  const room = rules.stops_level > 0 ? `at least ${plain(stopsDistance(rules))} ` : '';
  const rule = `A ${name} must lie ${room}${direction} ${from.name}, ${plain(from.price)}`;
  const edge = nearestLegalPrice(from.price, direction, rules);
  return edge > 0 ? `${rule}: the nearest legal one is ${plain(edge)}.` : `${rule}, which leaves no room for one.`;
}

function describePriceRules(rules: PriceRules): string {
  return `${describeTickSize(rules)} Stops and pending orders must lie at least ${plain(stopsDistance(rules))} from the price.`;
}

function describeFreeze({ freeze_level, point }: Rejected['spec']): string {
  return `Nothing can be changed while the price is within ${plain(Big(freeze_level).times(point))} of it.`;
}

function describeTickSize({ tick_size }: PriceRules): string {
  return `The tick size is ${plain(tick_size)}.`;
}

function dealingAnchor(side: Side, quote: Quote): Anchor {
  return { name: side === 'buy' ? 'the ask' : 'the bid', price: dealingPrice(side, quote) };
}

function pendingDirection(type: OrderType): Direction {
  const side = sideOf(type);
  return gainsOf(type === 'buy_limit' || type === 'sell_limit' ? opposite(side) : side);
}

const gainsOf = (side: Side): Direction => (side === 'buy' ? 'above' : 'below');
/** Never with an exponent, as JavaScript writes 0.00000001. */
const plain = (value: Big.BigSource) => Big(value).toFixed();
const either = (values: number[]) => values.map(plain).join(' or ');
const sentences = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(' ');
