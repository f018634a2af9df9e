/** What set an instruction off, which its fills' delay and slippage are measured from. Pure. */
import type { Deliverable } from './instruction.js';

/** A price that is further from the fill than this share of it is of another instrument, or in another unit. */
const MAX_SIGNAL_GAP = 0.1;

/** It never decides the order of two instructions: `Firing` does. */
export interface Signal {
  /** UTC. */
  atMs?: number;
  price?: number;
  /** The broker's symbol that the price is of, where the instruction can trade others too. */
  symbol?: string;
}

interface Signalled {
  signal?: Signal;
  instruction: Deliverable;
  firing: { sentAtMs?: number };
}

/** For the job's orders on this symbol of the broker's. */
export function signalOf({ signal, instruction, firing }: Signalled, symbol: string): Omit<Signal, 'symbol'> {
  if (!signal) return { atMs: firing.sentAtMs, price: chartPriceOf(instruction) };
  return { atMs: signal.atMs, price: (signal.symbol ?? symbol) === symbol ? signal.price : undefined };
}

export function isComparable(signalPrice: number, fillPrice: number): boolean {
  return Math.abs(signalPrice - fillPrice) <= MAX_SIGNAL_GAP * fillPrice;
}

function chartPriceOf(instruction: Deliverable): number | undefined {
  // An instruction on all symbols has the price of only one chart.
  if (!('symbol' in instruction) || !instruction.symbol) return undefined;
  // TradersPost's `price` is also the level of an order that waits, and then says nothing of the market.
  const { signalPrice } = instruction;
  const levels = [
    'entry' in instruction ? instruction.entry?.at : undefined,
    ...(instruction.action === 'modify' ? [instruction.sl, instruction.tp].flat() : []),
  ];
  const isLevel = levels.some(
    (level) => typeof level === 'object' && level.unit === 'price' && level.value === signalPrice,
  );
  return isLevel ? undefined : signalPrice;
}
