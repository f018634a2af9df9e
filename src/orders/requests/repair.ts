/** What Fillgate still owes a position after a request has gone through. `src/repairs` carries it out. */
import type { TradeIntent } from '../../trading/intent.js';
import type { Ticket } from '../../trading/records.js';
import type { Levels } from '../../trading/stops.js';
import type { Side } from '../../trading/vocabulary.js';

interface RepairRound {
  /** An order that fills in parts can need a repair after each. This counts them, so that each has its own keys. */
  round?: number;
}

interface RepairStep extends RepairRound {
  /** For an order that is still working: the watch that goes on afterwards. */
  thenWatch?: WatchAdd;
}

/** A pending order on a netting account. When it fills, MT5 puts its levels in place of the position's. */
export interface WatchAdd extends RepairRound {
  kind: 'watch_add';
  /** The levels of each as last seen, at `seenAtMs`. The position's are zeros while there is none. */
  order: Levels;
  position: Levels & { identifier?: Ticket; volume?: number };
  seenAtMs: number;
  /** Since when the order has been missing from the list. */
  goneAtMs?: number;
}

export interface SetLevels extends RepairStep, Partial<Levels> {
  kind: 'set_levels';
  /** Left out, it is the position that the request opened or added to. */
  identifier?: Ticket;
  /** What to close if the stop cannot be set. Left out, all of the position. */
  lots?: number;
  /** The request's sender sets the levels itself, so this only steps in if it does not. */
  isFallback?: boolean;
}

/** Closes lots that nobody wants open. Without an identifier, they are those that the request itself opened. */
export interface CloseLots extends RepairStep {
  kind: 'close';
  identifier?: Ticket;
  side: Side;
  lots: number;
}

export type Repair = WatchAdd | SetLevels | CloseLots;

/** It is stored with the hand-over, so that no crash can leave a fill without the levels that it is owed. */
export function repairIfBare(intent: TradeIntent): Repair | null {
  if (intent.kind !== 'place' || !intent.levels_after_fill) return null;
  return { kind: 'set_levels', sl: intent.sl, tp: intent.tp, isFallback: intent.levels_after_fill === 'always' };
}
