import { Clock } from '../../clock/clock.js';
import { estimateOffsetS, zoneOffsetS, type BrokerClock } from '../../trading/broker-time.js';
import type { SymbolSpec } from '../../trading/records.js';
import type { Mt5Context } from './context.js';
import type { Reads } from './reads.js';

const LIQUID = ['EURUSD', 'BTCUSD', 'XAUUSD', 'USDJPY', 'GBPUSD'];
const MAX_WATCHED = 5;
/** If a tick's time jumps by more than this between two reads, the newer tick may be old too, and proves nothing. */
const MAX_STEP_MS = 600_000;

/** The broker's offset from UTC, if the symbol's tick is newer than at the last read and therefore fresh. */
export function offsetFromTicks(beforeMs: number | undefined, nowMs: number, utcMs: number): number | undefined {
  const advanced = beforeMs !== undefined && nowMs > beforeMs && nowMs - beforeMs <= MAX_STEP_MS;
  return advanced ? estimateOffsetS(nowMs / 1000, utcMs / 1000) : undefined;
}

/** Those in Market Watch if there are any, so that measuring changes nothing in the terminal. */
function symbolsToWatch(symbols: readonly SymbolSpec[]): SymbolSpec[] {
  const selected = symbols.filter((symbol) => symbol.in_market_watch);
  return (selected.length > 0 ? selected : symbols).slice(0, MAX_WATCHED);
}

/** Works out the broker's offset from UTC: from the account's zone, or else from the times of fresh ticks. */
export class BrokerClockTracker {
  private offsetS: number | undefined;
  private dueAtMs = 0;
  private watched: string[] = [];
  private readonly lastTicksMs = new Map<string, number>();

  constructor(
    private readonly context: Pick<Mt5Context, 'spec' | 'folder' | 'timings' | 'note'>,
    private readonly reads: Reads,
  ) {
    this.offsetS = context.folder.recall().offsetS;
  }

  get clock(): BrokerClock | null {
    const { zone } = this.context.spec.settings;
    // Not a number for a zone that this machine does not know, which is then measured like any other.
    const offsetS = zone === undefined ? NaN : zoneOffsetS(zone, Clock.nowMs());
    if (!Number.isNaN(offsetS)) return { offsetS, zone };
    return this.offsetS === undefined ? null : { offsetS: this.offsetS };
  }

  /** After a reconnect, which may have been to another of the broker's servers. */
  measureAgain(): void {
    this.dueAtMs = 0;
    this.lastTicksMs.clear();
  }

  /** Reads the ticks once, if a measurement is due. While the market is closed it stays due. */
  async look(): Promise<void> {
    if (Clock.monotonicMs() < this.dueAtMs || this.clock?.zone) return;
    if (this.watched.length === 0) await this.chooseSymbols();
    for (const name of this.watched) {
      const tick = await this.reads.tick(name, 'poll');
      if (!tick) continue;
      const offsetS = offsetFromTicks(this.lastTicksMs.get(name), tick.time_msc, Clock.nowMs());
      this.lastTicksMs.set(name, tick.time_msc);
      if (offsetS !== undefined) {
        this.accept(offsetS);
        return;
      }
    }
  }

  private async chooseSymbols(): Promise<void> {
    const liquid = await this.reads.symbols('poll', LIQUID.map((name) => `*${name}*`).join(','));
    const symbols = liquid.length > 0 ? liquid : await this.reads.symbols('poll');
    this.watched = symbolsToWatch(symbols).map(({ name }) => name);
  }

  private accept(offsetS: number): void {
    const { folder, timings, note } = this.context;
    if (offsetS !== this.offsetS) note(`The broker's clock is ${offsetS / 3600} h from UTC`);
    this.offsetS = offsetS;
    this.dueAtMs = Clock.monotonicMs() + timings.clockRefreshMs;
    this.lastTicksMs.clear();
    try {
      folder.remember({ offsetS });
    } catch (error) {
      // A full disk must not take a working terminal down.
      note(String(error));
    }
  }
}
