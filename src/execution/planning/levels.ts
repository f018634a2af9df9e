/** Checks levels and the price of a pending order against the market and the symbol's stops level. */
import Big from 'big.js';
import { gain, priceOf, type Instrument, type Prices, type Quote } from '../../trading/levels.js';
import { stopsDistance } from '../../trading/nearest-legal.js';
import { dealingPrice, type SymbolSpec } from '../../trading/records.js';
import { opposite, type Side } from '../../trading/vocabulary.js';
import type { PendingEntry } from '../instructions/instruction.js';
import { verdict, type Verdict } from '../instructions/reasons.js';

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
