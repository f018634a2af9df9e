import type { Repository } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { LATE_DEAL_MS, type AccountChange } from '../protocol/feed.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { Deal } from '../trading/records.js';
import type { DealCursor } from './deal-cursor.entity.js';

/** With more waiting, they are dropped and read from the history again. */
const MAX_WAITING_DEALS = 10_000;

/** Brings each of an account's deals to one consumer at least once, whatever process or link fails in between. */
export class DealInbox {
  private waiting: Deal[] = [];
  /** Whether deals may have been made that are not in `waiting`. */
  private hasGap = true;

  constructor(
    private readonly cursors: Repository<DealCursor>,
    private readonly key: Pick<DealCursor, 'accountId' | 'consumer'>,
  ) {}

  receive({ deals = [], dealsBegin }: AccountChange): void {
    this.waiting = this.waiting.concat(deals);
    if (dealsBegin || this.waiting.length > MAX_WAITING_DEALS) this.noteGap();
  }

  /** The next hand-over then reads the history from the cursor on. */
  noteGap(): void {
    [this.waiting, this.hasGap] = [[], true];
  }

  /** The cursor moves only once `consume` has succeeded. */
  async handOver<Result>(terminal: RemoteTerminal, consume: (deals: Deal[]) => Promise<Result>): Promise<Result> {
    const [pushed, hadGap, handledAt] = [this.waiting, this.hasGap, Clock.now()];
    [this.waiting, this.hasGap] = [[], false];
    try {
      const result = await consume(hadGap ? await this.readMissed(terminal, pushed) : pushed);
      // A gap that has opened meanwhile may reach back before this call.
      if ((hadGap || pushed.length > 0) && !this.hasOpenGap()) {
        await this.cursors.upsert({ ...this.key, handledAt }, ['accountId', 'consumer']);
      }
      return result;
    } catch (error) {
      this.hasGap = true;
      throw error;
    }
  }

  /** For a consumer that wants the account no more. If it does again, it starts from then. */
  async forget(): Promise<void> {
    await this.cursors.delete(this.key);
  }

  private hasOpenGap(): boolean {
    return this.hasGap;
  }

  private async readMissed(terminal: RemoteTerminal, pushed: Deal[]): Promise<Deal[]> {
    const cursor = await this.cursors.findOneBy(this.key);
    // A cursor that lies ahead was stored before the clock was set back.
    const sinceMs = Math.min(cursor?.handledAt.getTime() ?? Infinity, Clock.nowMs()) - LATE_DEAL_MS;
    const listed = await terminal.historySince('historyDeals', sinceMs);
    return [...new Map([...listed, ...pushed].map((deal) => [deal.ticket, deal])).values()];
  }
}
