import { setMaxListeners } from 'node:events';
import { Clock } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { READ_TIMEOUT_MS } from '../../protocol/methods.js';
import type { Tick } from '../../trading/records.js';
import type { Terminal } from '../terminal.js';
import { RecentLevels } from './recent-levels.js';
import { RefusedLevels } from './refused-levels.js';

const FIRST_PRICE_WAIT_MS = 2000;
const POLL_INTERVAL_MS = 20;

export function notConnected(): TerminalFailure {
  return new TerminalFailure('account_not_connected', "The account's terminal is not connected to its broker.");
}

/** A terminal from its start to its stop. It puts a timeout on every wait for that terminal. */
export class TerminalRun {
  /** True during `order_send`, when interrupting the terminal would lose the answer. */
  orderOut = false;
  /** Once set, no read or send starts. */
  stopping = false;
  readonly levels = new RecentLevels();
  readonly refusedLevels = new RefusedLevels();
  private interruptions = 0;
  private netting: boolean | undefined;
  private readonly ending = new AbortController();

  constructor(readonly terminal: Terminal) {
    setMaxListeners(0, this.ending.signal);
  }

  get connected(): boolean {
    return !this.stopping && this.terminal.state.status === 'connected';
  }

  /** Fails every wait that is still open. */
  end(): void {
    this.ending.abort(notConnected());
  }

  interrupt(): void {
    this.interruptions += 1;
    this.terminal.interrupt();
  }

  /** The result of `work`, or a `terminal_timeout` failure after `milliseconds`. */
  within<T>(milliseconds: number, work: Promise<T>, onTimeout?: () => void): Promise<T> {
    const fallback = () => {
      onTimeout?.();
      throw new TerminalFailure('terminal_timeout', 'The terminal did not answer in time.');
    };
    return Clock.timeout(work, { milliseconds, fallback, signal: this.ending.signal });
  }

  /** A terminal serves one call at a time, so a read that times out is interrupted, or it would block all others. */
  read<T>(work: Promise<T>): Promise<T> {
    const interruptionsBefore = this.interruptions;
    return this.within(READ_TIMEOUT_MS, work, () => {
      // Reads that queued behind the same hung call need only one interruption between them.
      if (!this.orderOut && this.interruptions === interruptionsBefore) this.interrupt();
    });
  }

  /** Calls `look` until it returns something or `forMs` have passed. A single call has no timeout. */
  async poll<T>(forMs: number, look: () => Promise<T | undefined>): Promise<T | undefined> {
    const untilMs = Clock.monotonicMs() + forMs;
    for (;;) {
      const found = await look();
      if (found !== undefined || Clock.monotonicMs() + POLL_INTERVAL_MS >= untilMs) return found;
      await Clock.sleep(POLL_INTERVAL_MS, { signal: this.ending.signal }).catch(() => {
        throw notConnected();
      });
    }
  }

  /** A symbol that has just joined Market Watch has no price for a moment. */
  firstPrice(symbol: string): Promise<Tick | undefined> {
    return this.poll(FIRST_PRICE_WAIT_MS, async () => {
      const tick = await this.terminal.tick(symbol);
      return tick && tick.bid !== 0 && tick.ask !== 0 ? tick : undefined;
    });
  }

  /** Whether the account keeps one position per symbol. */
  async nets(): Promise<boolean> {
    this.netting ??= (await this.terminal.account()).margin_mode !== 'hedging';
    return this.netting;
  }
}
