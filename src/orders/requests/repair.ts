/** What still has to be done to a position after a request has gone through. `src/repairs` carries it out. */
import type { TradeIntent } from '../../trading/intent.js';
import type { Ticket } from '../../trading/records.js';
import type { Levels } from '../../trading/stops.js';
import type { Side } from '../../trading/vocabulary.js';

interface RepairRound {
  /**
   * An order that fills in parts can need a repair after each part. This numbers them, so that each has its own
   * idempotency keys.
   */
  round?: number;
}

interface RepairStep extends RepairRound {
  /** For an order that is still pending: it goes on being watched after this repair. */
  thenWatch?: WatchAdd;
}

/**
 * Watches a pending order on a netting account, because on its fill MT5 replaces the position's levels with the
 * order's.
 */
export interface WatchAdd extends RepairRound {
  kind: 'watch_add';
  /** The order's and the position's levels at `seenAtMs`. The position's are zeros while there is none. */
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
  /** Whoever made the request sets the levels itself, and this repair acts only if that does not happen. */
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

/**
 * The repair for an order that may go out without its levels. It is stored with the hand-over, so that no crash can
 * leave the fill without them.
 */
export function repairIfBare(intent: TradeIntent): Repair | null {
  if (intent.kind !== 'place' || !intent.levels_after_fill) return null;
  return { kind: 'set_levels', sl: intent.sl, tp: intent.tp, isFallback: intent.levels_after_fill === 'always' };
}
