/** A gauge is a number that triggers watch: a symbol's bid, or the open profit of a symbol or of the account. */
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { sum } from '../trading/grid.js';
import type { Position } from '../trading/records.js';
import type { Trigger } from './trigger.entity.js';

export interface Gauge {
  watches: 'price' | 'profit';
  symbol: string | null;
}

export type Levels = Pick<Trigger, 'above' | 'below'>;

/** A gauge, with the nearest levels on either side of it that a trigger waits for. */
export interface WatchedGauge extends Gauge, Levels {}

/** Null is the profit while nothing is open, which fires nothing. */
export type GaugeValue = number | null;

export function isMet({ above, below }: Levels, value: GaugeValue): boolean {
  return value !== null && (value >= (above ?? Infinity) || value <= (below ?? -Infinity));
}

/** With swap, as in the account's equity. */
export function openProfit(positions: readonly Position[], symbol: string | null): GaugeValue {
  const counted = positions.filter((position) => position.symbol === (symbol ?? position.symbol));
  return counted.length === 0 ? null : sum(counted.flatMap(({ profit, swap }) => [profit, swap]));
}

/** Undefined while the symbol has no price. */
export async function readBid(terminal: RemoteTerminal, symbol: string): Promise<number | undefined> {
  return (await terminal.call('tick', { symbol })).bid || undefined;
}
