import type { Survey } from '../../protocol/methods.js';
import type { InFlightExposure } from '../../trading/limits.js';
import type { Ticket } from '../../trading/records.js';
import type { Stake } from '../../trading/risk.js';
import type { Measures } from '../losses/measures.js';

/** What an account has at stake that the terminal's lists of positions and orders do not show. */
export interface UnlistedExposure {
  /** The stored figures, less what the lists show by now. */
  inFlight: InFlightExposure;
  /** Pending orders that have filled and whose positions are not listed yet, and changes whose outcome is not known. */
  unconfirmed: Stake[];
  /** By the position's ticket: the stops that are being set after a fill. */
  stopsOwed: ReadonlyMap<Ticket, number>;
}

/** Everything that the guard knows of an account at one moment. */
export interface AccountSnapshot extends Survey, UnlistedExposure, Measures {
  nowMs: number;
}

export const isNetting = ({ info }: Pick<Survey, 'info'>) => info.margin_mode !== 'hedging';
