import { isDeepStrictEqual } from 'node:util';
import type { AccountReport, AccountState, TerminalSpec } from '../../protocol/account.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { toBrokerMs } from '../../trading/broker-time.js';
import { SendDesk, type SendContext } from '../sending/send-desk.js';
import { notConnected, type TerminalRun } from '../sending/terminal-run.js';
import type { Terminal, TerminalListener } from '../terminal.js';
import { Lifecycle } from './lifecycle.js';

export const MAX_READS_IN_FLIGHT = 256;
const REPORT_WAIT_MS = 1000;

export interface AccountContext extends SendContext {
  openTerminal(account: string, spec: TerminalSpec, listener: TerminalListener): Terminal;
  notify: {
    state(state: AccountState): void;
    activity(account: string): void;
  };
}

/** All that the host holds for one account. Accounts share nothing but the journal, so none can hold up another. */
export class HostedAccount {
  readonly lifecycle: Lifecycle;
  readonly sends: SendDesk;
  private readsInFlight = 0;
  private lastReading: Omit<AccountReport, 'state'> = { info: null, serverTimeS: null };
  private announced: AccountState | undefined;

  constructor(account: string, context: AccountContext) {
    const stateChanged = () => {
      const { state } = this.lifecycle;
      if (isDeepStrictEqual(state, this.announced)) return;
      this.announced = state;
      context.notify.state(state);
    };
    const activity = () => context.notify.activity(account);
    this.sends = new SendDesk(account, () => this.lifecycle.run, { ...context, log: context.log.child({ account }) });
    this.lifecycle = new Lifecycle(account, {
      open: (spec) => context.openTerminal(account, spec, { stateChanged, activity }),
      drainSends: (graceMs) => this.sends.drain(graceMs),
      stateChanged,
    });
  }

  /** A gateway's read. Those that a send makes do not come this way, so no crowd of readers can refuse them. */
  async read<T>(work: (run: TerminalRun) => Promise<T>): Promise<T> {
    const { run } = this.lifecycle;
    if (!run?.connected) throw notConnected();
    if (this.readsInFlight >= MAX_READS_IN_FLIGHT) {
      throw new TerminalFailure('engine_busy', "Too many reads are waiting for this account's terminal.");
    }
    this.readsInFlight += 1;
    try {
      return await run.read(work(run));
    } finally {
      this.readsInFlight -= 1;
    }
  }

  /** Never fails: whatever is wrong with the terminal is what the caller wants to see. */
  async report(): Promise<AccountReport> {
    const { run } = this.lifecycle;
    if (run?.connected) await run.within(REPORT_WAIT_MS, this.refreshReading()).catch(() => undefined);
    return { state: this.lifecycle.state, ...this.lastReading };
  }

  private async refreshReading(): Promise<void> {
    const info = await this.read(({ terminal }) => terminal.account());
    const { clock } = this.lifecycle.state;
    this.lastReading = { info, serverTimeS: clock && Math.floor(toBrokerMs(Date.now(), clock) / 1000) };
  }
}
