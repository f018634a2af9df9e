import { Clock } from '../../clock/clock.js';
import type { BrokerClockTracker } from './broker-clock-tracker.js';
import type { Reads } from './reads.js';

const HOUR_S = 3600;
const DAY_S = 86_400;

/**
 * The range of broker time in which a new deal must fall. It moves by the hour, since each move looks like a change.
 */
export function recentRangeS(utcMs: number, offsetS: number | undefined): [number, number] {
  const hourS = Math.floor(utcMs / 1000 / HOUR_S) * HOUR_S;
  return [offsetS === undefined ? hourS - DAY_S : hourS + offsetS - 2 * HOUR_S, hourS + DAY_S];
}

/** Notices that a terminal's positions, orders or deals have changed, by comparing a digest of them with the last. */
export class TradeWatch {
  private digest: string | undefined;

  constructor(
    private readonly reads: Reads,
    private readonly clockTracker: BrokerClockTracker,
    private readonly activity: () => void,
  ) {}

  /** The first look counts as a change, and so does one that fails, since anything may have happened unseen. */
  async look(): Promise<void> {
    let digest: string | undefined;
    try {
      digest = await this.reads.digest(...recentRangeS(Clock.nowMs(), this.clockTracker.clock?.offsetS));
    } finally {
      if (digest === undefined || digest !== this.digest) this.activity();
      this.digest = digest;
    }
  }
}
