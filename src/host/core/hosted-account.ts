import { isDeepStrictEqual } from 'node:util';
import type { AccountReport, TerminalSpec } from '../../protocol/account.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { Notifications } from '../../protocol/methods.js';
import { AccountSampler } from '../feed/account-sampler.js';
import { TradedSignal } from '../feed/traded-signal.js';
import { AccountSender, type SendContext } from '../sending/account-sender.js';
import { notConnected, type TerminalRun } from '../sending/terminal-run.js';
import type { LogLine, Terminal, TerminalListener } from '../terminal.js';
import { AccountLog } from './account-log.js';
import { LastReading, READING_WAIT_MS } from './last-reading.js';
import { Lifecycle, type LifecycleHooks } from './lifecycle.js';

export const MAX_READS_IN_FLIGHT = 256;

/** The drivers, as the core sees them. All but `open` work without a spec, on what is on this machine. */
export interface TerminalSource {
  open(account: string, spec: TerminalSpec, listener: TerminalListener): Terminal;
  /** Ends a terminal that an earlier run of the host left running. */
  endLeftover(account: string): Promise<void>;
  /** Deletes the files of an account whose terminal has stopped. */
  discard(account: string): Promise<void>;
  logs(account: string): Promise<LogLine[]>;
}

export interface AccountContext extends SendContext {
  terminals: TerminalSource;
  notify: { state(state: Notifications['state']): void; traded(account: string): void };
}

/** All that the host holds for one account. Accounts share nothing but the journal, so none can hold up another. */
export class HostedAccount {
  readonly lifecycle: Lifecycle;
  readonly sends: AccountSender;
  readonly log: AccountLog;
  readonly sampler: AccountSampler;
  private readonly reading = new LastReading(() => this.lifecycle.run);
  private readsInFlight = 0;
  private announced: Notifications['state'] | undefined;

  constructor(
    account: string,
    private readonly context: AccountContext,
    releasedAt?: number,
  ) {
    const { terminals } = context;
    const log = context.log.child({ account });
    const traded = new TradedSignal(() => context.notify.traded(account));
    const listener: TerminalListener = {
      stateChanged: () => this.announce(),
      activity: () => {
        this.sampler.tradesChanged();
        this.reading.refreshSoon();
        traded.noteChange();
      },
      pricesChanged: () => this.sampler.pricesChanged(),
      reading: (info, clock) => this.reading.keep(info, clock),
      note: (text) => this.log.note(text),
    };
    this.log = new AccountLog(log);
    this.sampler = new AccountSampler({
      id: account,
      log,
      terminal: () => (this.lifecycle.run?.connected ? this.lifecycle.run.terminal : undefined),
      read: (work) => this.read(({ terminal }) => work(terminal)),
      readFigures: () => this.read((run) => this.reading.take(run)),
      lastFigures: () => this.reading.value,
    });
    this.sends = new AccountSender(account, () => this.lifecycle.run, { ...context, log });
    const hooks: LifecycleHooks = {
      open: (spec) => terminals.open(account, spec, listener),
      windDown: async (run, graceMs) => {
        await this.sends.drain(graceMs);
        await this.reading.refresh(run);
      },
      endLeftover: () => terminals.endLeftover(account),
      discard: async () => {
        await terminals.discard(account);
        this.reading.forget();
      },
      stateChanged: () => this.announce(),
      journalTrouble: () => context.journal.trouble,
    };
    this.lifecycle = new Lifecycle(account, hooks, releasedAt);
  }

  /** It has been released and nothing is under way, so only its generation still matters. */
  get isFinished(): boolean {
    const { lifecycle, sends, sampler } = this;
    return lifecycle.released && !lifecycle.isBusy && !sends.isBusy && !sampler.isFollowed;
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
    if (run?.connected) {
      const reading = this.read(() => this.reading.take(run));
      await run.within(READING_WAIT_MS, reading).catch(() => undefined);
    }
    return { state: this.lifecycle.state, ...this.reading.value };
  }

  /** Tells the gateways of a change of state, if there has been one. */
  announce(): void {
    const state = { ...this.lifecycle.state, ...(this.lifecycle.released && { released: true as const }) };
    if (isDeepStrictEqual(state, this.announced)) return;
    if (state.status === 'connected') {
      this.reading.refreshSoon();
      this.sampler.connected();
    }
    this.announced = state;
    this.log.note(`The account is ${state.status}. ${state.detail ?? ''}`.trim());
    this.context.notify.state(state);
  }
}
