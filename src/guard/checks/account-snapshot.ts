import type { Survey } from '../../protocol/methods.js';
import type { InFlightExposure, LossGauges } from '../../trading/limits.js';
import type { Progress } from '../../trading/progress.js';
import type { Ticket } from '../../trading/records.js';
import type { Stake } from '../../trading/risk.js';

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
export interface AccountSnapshot extends Survey, UnlistedExposure {
  nowMs: number;
  /** Null if there is a loss limit and it cannot be measured now. */
  losses: LossGauges | null;
  /** Null if there is a rule of progress and it cannot be measured now. */
  progress: Progress | null;
  /** Why `losses` or `progress` is null, in sentences, where more is known than that the terminal did not answer. */
  unmeasured?: string;
  /** What the figures could not take into account, in sentences for the status. */
  caveats: string[];
}

export const isNetting = ({ info }: Pick<Survey, 'info'>) => info.margin_mode !== 'hedging';
