import { Clock, type Timer } from '../../clock/clock.js';
import type { AccountReport } from '../../protocol/account.js';
import { toBrokerMs, type BrokerClock } from '../../trading/broker-time.js';
import type { AccountInfo } from '../../trading/records.js';
import type { TerminalRun } from '../sending/terminal-run.js';

const REFRESH_GAP_MS = 1000;
export const READING_WAIT_MS = 1000;

/** The account's figures as last read, kept fresh for when its terminal can no longer be asked. */
export class LastReading {
  value: Omit<AccountReport, 'state'> = { info: null, serverTimeS: null };
  private pause: Timer | undefined;
  private outdated = false;

  constructor(private readonly currentRun: () => TerminalRun | undefined) {}

  async take({ terminal }: TerminalRun): Promise<void> {
    this.keep(await terminal.account(), terminal.state.clock);
  }

  keep(info: AccountInfo, clock: BrokerClock | null): void {
    const readAtMs = Clock.nowMs();
    this.value = { info, serverTimeS: clock && Math.floor(toBrokerMs(readAtMs, clock) / 1000), readAtMs };
  }

  /** Never fails, and never interrupts the terminal. */
  async refresh(run: TerminalRun): Promise<void> {
    if (run.terminal.state.status !== 'connected') return;
    await run.within(READING_WAIT_MS, this.take(run)).catch(() => undefined);
  }

  /** At most once a second, and always once more after the last call. */
  refreshSoon(): void {
    this.outdated = true;
    // Not at once: the driver is still in the middle of whatever it is telling us about.
    this.pause ??= Clock.after(0, () => this.catchUp()).unref();
  }

  forget(): void {
    this.value = { info: null, serverTimeS: null };
  }

  private catchUp(): void {
    const run = this.outdated ? this.currentRun() : undefined;
    this.outdated = false;
    this.pause = run?.connected ? Clock.after(REFRESH_GAP_MS, () => this.catchUp()).unref() : undefined;
    if (run?.connected) void this.refresh(run);
  }
}
