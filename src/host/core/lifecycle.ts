import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { Clock } from '../../clock/clock.js';
import type { AccountState, AccountStatus, TerminalSpec, TerminalState } from '../../protocol/account.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { withTrouble, type DiskTrouble } from '../journal/trouble.js';
import { TerminalRun } from '../sending/terminal-run.js';
import type { Terminal } from '../terminal.js';

const LAUNCH_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 10_000;
/** How long a send may be out before a stop gives it up. */
const SEND_GRACE_MS = 10_000;
const MAX_WAITING_COMMANDS = 32;

export const STOPPED: TerminalState = { status: 'stopped', detail: null, clock: null };
/** A terminal in any other status has given up, and only a new launch can help it. */
const RUNNING: readonly AccountStatus[] = ['starting', 'connected', 'disconnected', 'unreachable'];

export interface LifecycleHooks {
  open(spec: TerminalSpec): Terminal;
  /** The last work of a run: ending its sends, and reading its figures. */
  windDown(run: TerminalRun, sendGraceMs: number): Promise<void>;
  endLeftover(): Promise<void>;
  discard(): Promise<void>;
  stateChanged(): void;
  journalTrouble(): DiskTrouble | undefined;
}

interface LifecycleCommand {
  kind: 'start' | 'stop' | 'release';
  generation: number;
}

/** Starts and stops one account's terminal, one command at a time. */
export class Lifecycle {
  /** Undefined while the terminal is stopped. */
  run: TerminalRun | undefined;
  /** The terminal's files are deleted, and no start has come since. */
  released = false;
  private terminal: Terminal | undefined;
  private spec: TerminalSpec | undefined;
  private last: (LifecycleCommand & { done: boolean }) | undefined;
  private closed = false;
  private readonly inTurn = pLimit(1);

  /** `releasedAt` is the generation at which this host gave the account up earlier. */
  constructor(
    private readonly account: string,
    private readonly hooks: LifecycleHooks,
    releasedAt?: number,
  ) {
    if (releasedAt === undefined) return;
    this.released = true;
    this.last = { kind: 'release', generation: releasedAt, done: true };
  }

  get isBusy(): boolean {
    return this.inTurn.activeCount + this.inTurn.pendingCount > 0;
  }

  get commanded(): boolean {
    return this.last !== undefined && !this.released;
  }

  get state(): AccountState {
    const state = withTrouble(this.terminal?.state ?? STOPPED, this.hooks.journalTrouble());
    return { account: this.account, generation: this.last?.generation ?? 0, ...state };
  }

  start(generation: number, spec: TerminalSpec, restart: boolean): Promise<AccountState> {
    return this.obey({ kind: 'start', generation }, async () => {
      this.released = false;
      const changed = !isDeepStrictEqual(spec, this.spec);
      if (this.run?.stopping === false && !restart && !changed && RUNNING.includes(this.state.status)) return;
      // A plain start adopts a terminal that an earlier host left running.
      await (restart ? this.end() : this.halt());
      if (changed) this.terminal = undefined;
      this.spec = spec;
      await this.launch(spec);
    });
  }

  stop(generation: number): Promise<AccountState> {
    return this.obey({ kind: 'stop', generation }, () => this.end());
  }

  release(generation: number): Promise<AccountState> {
    return this.obey({ kind: 'release', generation }, async () => {
      await this.end();
      this.terminal = this.spec = undefined;
      await this.hooks.discard();
      this.released = true;
    });
  }

  /** Does not wait its turn: a launch may be hanging. */
  async close(): Promise<void> {
    this.closed = true;
    await this.halt();
  }

  private async obey(command: LifecycleCommand, carryOut: () => Promise<void>): Promise<AccountState> {
    if (this.inTurn.pendingCount >= MAX_WAITING_COMMANDS) {
      throw new TerminalFailure('engine_busy', 'Too many starts and stops are waiting for this account.');
    }
    return this.inTurn(async () => {
      if (this.isNews(command)) {
        this.last = { ...command, done: false };
        await carryOut().finally(() => {
          this.hooks.stateChanged();
        });
        this.last = { ...command, done: true };
      }
      return this.state;
    });
  }

  /** A command that failed may be tried again under its number. */
  private isNews({ kind, generation }: LifecycleCommand): boolean {
    const { last } = this;
    if (generation !== last?.generation) return !last || generation > last.generation;
    return kind !== last.kind || !last.done;
  }

  private async launch(spec: TerminalSpec): Promise<void> {
    if (this.closed) throw shuttingDown();
    this.terminal ??= this.hooks.open(spec);
    const run = (this.run = new TerminalRun(this.terminal));
    try {
      await run.within(LAUNCH_TIMEOUT_MS, this.terminal.start());
    } catch (error) {
      await this.halt();
      throw error;
    }
  }

  private end(): Promise<void> {
    return this.run ? this.halt() : this.hooks.endLeftover();
  }

  /** If the terminal does not stop, the run stays, closed to all work, and the next command tries again. */
  private async halt(): Promise<void> {
    const { run } = this;
    if (!run) return;
    run.stopping = true;
    await this.hooks.windDown(run, SEND_GRACE_MS);
    run.end();
    const message = new TerminalFailure('terminal_timeout', 'The terminal did not stop in time.');
    const { terminal } = run;
    const stopping = this.closed && terminal.leave ? terminal.leave() : terminal.stop();
    await Clock.timeout(stopping, { milliseconds: STOP_TIMEOUT_MS, message });
    if (this.run === run) this.run = undefined;
  }
}

export function shuttingDown(): TerminalFailure {
  return new TerminalFailure('account_not_connected', 'The host is shutting down.');
}
