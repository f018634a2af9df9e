import type { Survey } from '../protocol/methods.js';
import type { LossRule, InFlightExposure } from '../trading/limits.js';
import type { Ticket } from '../trading/records.js';
import type { Stake } from '../trading/risk.js';
import type { LossGauge } from './limits.dto.js';

/** What the terminal's lists do not show. */
export interface UnlistedExposure {
  /** Brought up to the lists. */
  inFlight: InFlightExposure;
  /** Pending orders that have left one list and not reached the other, and changes whose outcome is not known. */
  unconfirmed: Stake[];
  /** By the position's ticket: the stops that are being set after a fill. */
  stopsOwed: ReadonlyMap<Ticket, number>;
}

/** An account at one moment. */
export interface AccountSnapshot extends Survey, UnlistedExposure {
  nowMs: number;
  /** Null if there is a loss limit and it cannot be measured now. */
  losses: Partial<Record<LossRule, LossGauge>> | null;
}

export const isNetting = ({ info }: Pick<Survey, 'info'>) => info.margin_mode !== 'hedging';
