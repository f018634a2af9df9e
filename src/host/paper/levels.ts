/** Where stops and pending prices may stand, and when the market has reached them. */
import { dealingPrice } from '../../trading/records.js';
import type { Levels } from '../../trading/stops.js';
import { opposite, sideOf, type OrderType, type Side } from '../../trading/vocabulary.js';
import type { BookedOrder, OpenPosition } from './entries.js';
import type { PaperInstrument } from './instruments.js';
import type { BidAsk } from './quote-source.js';
import { quotablePrice, toPoints } from './units.js';

/** How far `price` is from `from` in the direction in which this side gains. */
export function gainPoints(side: Side, from: number, price: number, instrument: PaperInstrument): number {
  return (toPoints(price, instrument) - toPoints(from, instrument)) * (side === 'buy' ? 1 : -1);
}

/** How far the market must move to fire a pending order: 0 or less once it has. */
export function pointsToActivation(type: OrderType, price: number, quote: BidAsk, instrument: PaperInstrument): number {
  const side = sideOf(type);
  const ahead = gainPoints(side, dealingPrice(side, quote), price, instrument);
  return type === 'buy_limit' || type === 'sell_limit' ? -ahead : ahead;
}

/** How far `from` must move to reach each level: 0 or less once it has, and Infinity for one that is not set. */
export function pointsToLevels(side: Side, { sl, tp }: Levels, from: number, instrument: PaperInstrument): Levels {
  return {
    sl: sl === 0 ? Infinity : -gainPoints(side, from, sl, instrument),
    tp: tp === 0 ? Infinity : gainPoints(side, from, tp, instrument),
  };
}

/** The levels as the broker would store them, or undefined if either is off the grid. */
export function quotableLevels(asked: Levels, instrument: PaperInstrument): Levels | undefined {
  const [sl, tp] = [asked.sl, asked.tp].map((level) => (level === 0 ? 0 : quotablePrice(level, instrument)));
  return sl === undefined || tp === undefined ? undefined : { sl, tp };
}

export function clearsStopsLevel(side: Side, levels: Levels, from: number, instrument: PaperInstrument): boolean {
  const { sl, tp } = pointsToLevels(side, levels, from, instrument);
  return Math.min(sl, tp) >= instrument.stopsLevelPoints;
}

export function isPositionFrozen(position: OpenPosition, quote: BidAsk, instrument: PaperInstrument): boolean {
  const { sl, tp } = pointsToLevels(position.type, position, dealingPrice(opposite(position.type), quote), instrument);
  return isWithinFreezeLevel(Math.min(sl, tp), instrument);
}

export function isOrderFrozen(order: BookedOrder, quote: BidAsk, instrument: PaperInstrument): boolean {
  return isWithinFreezeLevel(pointsToActivation(order.type, order.price_open, quote, instrument), instrument);
}

function isWithinFreezeLevel(points: number, instrument: PaperInstrument): boolean {
  return instrument.freezeLevelPoints > 0 && points <= instrument.freezeLevelPoints;
}
