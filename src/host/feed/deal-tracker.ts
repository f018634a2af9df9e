import { Clock } from '../../clock/clock.js';
import { toBrokerMs } from '../../trading/broker-time.js';
import type { Deal, Ticket } from '../../trading/records.js';
import type { Terminal } from '../terminal.js';
import { dueRead, expectsLateDeals, LATE_SEARCH_PAUSE_MS, MAX_REACH_MS, type DealReads } from './deal-reads.js';

/** Until the broker's clock has been measured, it can be in any zone. */
const WIDEST_ZONE_MS = 14 * 3_600_000;

/** Tells the deals that are new in a terminal's history from those that were there before. */
export class DealTracker {
  private readonly reads: DealReads = { changedAtMs: Clock.monotonicMs() };
  /** Broker milliseconds, by ticket. Undefined until the first read, whose deals are not new. */
  private seen: Map<Ticket, number> | undefined;

  get hasBegun(): boolean {
    return this.seen !== undefined;
  }

  /** When to read again if nothing changes. */
  get nextReadInMs(): number | undefined {
    const { searchedAtMs = -Infinity } = this.reads;
    if (!expectsLateDeals(this.reads)) return undefined;
    return Math.max(0, searchedAtMs + LATE_SEARCH_PAUSE_MS - Clock.monotonicMs());
  }

  noteChange(): void {
    this.reads.changedAtMs = Clock.monotonicMs();
  }

  /** The deals that have not been returned before, oldest first. */
  async readNew(terminal: Terminal): Promise<Deal[]> {
    const startedAtMs = Clock.monotonicMs();
    const due = dueRead(this.reads, startedAtMs);
    if (!due) return [];
    // Noted before the read, so that a long range that keeps failing does not hold up the short reads.
    if (due.forLateDeals) this.reads.searchedAtMs = startedAtMs;

    const { clock } = terminal.state;
    const nowMsc = clock ? toBrokerMs(Clock.nowMs(), clock) : Clock.nowMs();
    const fromMsc = nowMsc - due.reachMs - (clock ? 0 : WIDEST_ZONE_MS);
    const query = { fromS: Math.floor(fromMsc / 1000), toS: Math.floor((nowMsc + MAX_REACH_MS) / 1000) };
    const listed = await terminal.historyDeals(query);
    this.reads.readAtMs = startedAtMs;

    const seen = this.seen ?? new Map<Ticket, number>();
    const fresh = this.seen ? listed.filter(({ ticket }) => !seen.has(ticket)) : [];
    for (const { ticket, time_msc } of listed) seen.set(ticket, time_msc);
    if (due.forLateDeals) {
      for (const [ticket, timeMsc] of seen) if (timeMsc < fromMsc - LATE_SEARCH_PAUSE_MS) seen.delete(ticket);
    }
    this.seen = seen;
    return fresh.sort((a, b) => a.time_msc - b.time_msc);
  }
}
