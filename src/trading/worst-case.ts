import type { Stake } from './risk.js';
import { widerStop } from './stops.js';

export const isPosition = ({ opened }: Stake) => opened !== undefined;
const isChange = ({ lots, ticket }: Stake) => lots === 0 && ticket !== undefined;
export const sideKey = ({ side, symbol }: Stake) => `${side} ${symbol}`;

/**
 * Gives each stake the widest stop that it may come to have. A change that is not listed yet may or may not have been
 * made. A netted position takes the stop of the order that fills last, so every stake on its side gets the widest stop
 * among the orders.
 */
export function atWorst(stakes: readonly Stake[], netting: boolean): Stake[] {
  const changes = stakes.filter(isChange);
  const held = stakes.filter(({ lots }) => lots > 0);
  const imposed = new Map<string, number>();
  for (const stake of netting ? [...changes, ...held.filter((each) => !isPosition(each))] : [])
    imposed.set(sideKey(stake), widerStop(stake.side, stake.sl, imposed.get(sideKey(stake)) ?? stake.sl));

  return held.map((stake) => {
    const own = changes.filter(({ ticket }) => ticket === stake.ticket);
    const stops = [imposed.get(sideKey(stake)) ?? stake.sl, ...own.map(({ sl }) => sl)];
    const prices = [stake.price, ...own.map(({ price }) => price).filter(Boolean)];
    return {
      ...stake,
      sl: stops.reduce((widest, sl) => widerStop(stake.side, widest, sl), stake.sl),
      price: stake.side === 'buy' ? Math.max(...prices) : Math.min(...prices),
    };
  });
}
