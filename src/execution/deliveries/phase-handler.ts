import type { StoredRequest } from '../../orders/requests/request.entity.js';
import type { Turn } from './delivery-run.js';

/** What a delivery does in one of its phases. */
export interface Part {
  /** Takes in the outcome of one of its steps. */
  absorb(turn: Turn, request: StoredRequest): void;
  /**
   * With no step in flight, though some may be unknown: takes more, waits, moves on or finishes. It returns the turn,
   * as those decisions do, so that a path without one does not compile.
   */
  advance(turn: Turn): Promise<Turn>;
}
