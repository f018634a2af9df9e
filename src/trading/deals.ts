/** What a deal is, and what it comes to. */
import { sum } from './grid.js';
import type { Deal } from './records.js';

export function netOf({ profit, commission, swap, fee }: Pick<Deal, 'profit' | 'commission' | 'swap' | 'fee'>): number {
  return sum([profit, commission, swap, fee]);
}

export function isTrade({ type }: Deal): boolean {
  return type === 'buy' || type === 'sell';
}

/** A stop, a stop-out, a rollover or the like, which nobody ordered. */
export function isByBroker({ reason }: Deal): boolean {
  return reason === 'sl' || reason === 'tp' || reason === 'so' || reason === 'other';
}

/** On the broker's clock, and no earlier than `leastS`. */
export function latestSecondOf(deals: readonly Deal[], leastS: number): number {
  return deals.reduce((latestS, { time_msc }) => Math.max(latestS, Math.floor(time_msc / 1000)), leastS);
}
