import { JSONRPCClient, JSONRPCErrorException, createJSONRPCErrorResponse, type JSONRPCResponse } from 'json-rpc-2.0';
import type { WebSocket } from 'ws';
import { Clock } from '../clock/clock.js';
import type { AccountState } from '../protocol/account.js';
import { FAILURES, FAILURE_RPC_CODE, TerminalFailure } from '../protocol/failure.js';
import {
  READ_TIMEOUT_MS,
  type Hello,
  type HostTime,
  type Method,
  type Notifications,
  type Params,
  type Results,
} from '../protocol/methods.js';
import type { Pairing } from '../protocol/pairing.js';
import type { SendFrame } from '../protocol/send.js';
import { shareNextWrite } from '../protocol/shared-writes.js';
import { dial, type Connection } from './dial.js';

/** Longer than the host's own limit on a read, so that its more exact answer arrives first. */
const CALL_TIMEOUT_MS = READ_TIMEOUT_MS + 1500;
const CLOCK_SAMPLES = 10;
const LINK_LOST_RPC_CODE = 0;
const TIMED_OUT_RPC_CODE = -1;

/** The host could not be asked, or the link dropped before it answered. */
export class HostAway extends TerminalFailure {
  constructor() {
    super('account_not_connected', "The account's terminal host cannot be reached. Try again shortly.");
  }
}

export type HostNotification = {
  [Name in keyof Notifications]: { method: Name; params: Notifications[Name] };
}[keyof Notifications];

/** Hears each notification, and `link` when the session has opened or closed. */
export type SessionListener = (event: HostNotification | { method: 'link' }, session: HostSession) => void;

/** One connection to one boot of a host. Nothing is ever sent again on another. */
export class HostSession {
  hello!: Hello;
  readonly closed: Promise<void>;
  private readonly socket: WebSocket;
  private readonly rpc: JSONRPCClient;
  private readonly states = new Map<string, AccountState>();
  private changesHeard = 0;
  private leads: { clockMs: number; uptimeMs: number }[] = [];
  private lastCallId = 0;

  private constructor(
    { socket, stream }: Connection,
    private readonly listener: SessionListener,
  ) {
    this.socket = socket;
    this.rpc = new JSONRPCClient(
      (request) => {
        shareNextWrite(stream);
        socket.send(JSON.stringify(request));
      },
      () => ++this.lastCallId,
    );
    socket.on('message', (frame: Buffer) => this.receive(frame));
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        this.rpc.rejectAllPendingRequests('The link was lost.');
        resolve();
      });
    });
  }

  static async open(pairing: Pairing, listener: SessionListener): Promise<HostSession> {
    const session = new HostSession(await dial(pairing), listener);
    try {
      session.hello = await session.call('hello', {});
    } catch (error) {
      session.close();
      throw error;
    }
    session.noteClock(session.hello);
    // A state that was pushed before `hello` answered is at least as new as the one in that answer.
    for (const state of session.hello.accounts) {
      if (!session.states.has(state.account)) session.states.set(state.account, state);
    }
    return session;
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  get accountStates(): AccountState[] {
    return [...this.states.values()];
  }

  get connectedCount(): number {
    return this.accountStates.filter((state) => state.status === 'connected').length;
  }

  /** Undefined until this boot of the host is told to start or stop the account, and again after its release. */
  stateOf(account: string): AccountState | undefined {
    return this.states.get(account);
  }

  /** How far the host's clock is ahead. Errs low: each sample is short by the time that its answer took to arrive. */
  get clockLeadMs(): number {
    return Math.max(...this.leads.map(({ clockMs }) => clockMs));
  }

  /** A deadline in the host's time. It may come out a little early, but never late. */
  deadlineAt(time: Date): Pick<SendFrame, 'deadlineMs' | 'deadlineUptimeMs'> {
    const hostUptimeMs = Clock.monotonicMs() + Math.max(...this.leads.map(({ uptimeMs }) => uptimeMs));
    return {
      deadlineMs: time.getTime() + this.clockLeadMs,
      deadlineUptimeMs: hostUptimeMs + time.getTime() - Clock.nowMs(),
    };
  }

  async ping(): Promise<void> {
    this.noteClock(await this.call('ping', {}));
  }

  async call<M extends Method>(method: M, params: Params<M>, timeoutMs = CALL_TIMEOUT_MS): Promise<Results[M]> {
    if (!this.isOpen) throw new HostAway();
    const answer = this.rpc.request(method, params);
    // The library's own timeout does not run on Clock.
    const timedOut = createJSONRPCErrorResponse(this.lastCallId, TIMED_OUT_RPC_CODE, 'Timed out.');
    const giveUp = Clock.after(timeoutMs, () => this.rpc.receive(timedOut));
    try {
      return (await answer) as Results[M];
    } catch (error) {
      throw toFailure(error);
    } finally {
      giveUp.cancel();
    }
  }

  close(): void {
    this.socket.terminate();
  }

  private receive(frame: Buffer): void {
    let message: JSONRPCResponse | HostNotification;
    try {
      message = JSON.parse(frame.toString()) as typeof message;
      if (!('method' in message)) return this.rpc.receive(message);
      if (message.method === 'state') {
        if (message.params.released) this.states.delete(message.params.account);
        else this.states.set(message.params.account, message.params);
      }
      // After a gap the accounts are known wrongly. A new session follows them afresh.
      if (message.method === 'change' && message.params.number !== ++this.changesHeard) return this.close();
    } catch {
      // Whatever is at the other end does not speak the protocol.
      return this.close();
    }
    this.listener(message, this);
  }

  private noteClock({ nowMs, uptimeMs }: HostTime): void {
    const lead = { clockMs: nowMs - Clock.nowMs(), uptimeMs: uptimeMs - Clock.monotonicMs() };
    this.leads = [...this.leads.slice(1 - CLOCK_SAMPLES), lead];
  }
}

function toFailure(error: unknown): TerminalFailure {
  if (!(error instanceof JSONRPCErrorException) || error.code === LINK_LOST_RPC_CODE) return new HostAway();
  if (error.code === TIMED_OUT_RPC_CODE) {
    return new TerminalFailure('terminal_timeout', "The account's terminal host did not answer in time. Try again.");
  }
  const named = error.code === FAILURE_RPC_CODE && (error.data as { failure?: string } | undefined)?.failure;
  const code = FAILURES.find((failure) => failure === named);
  return code
    ? new TerminalFailure(code, error.message)
    : new TerminalFailure('terminal_error', 'The terminal host did not understand the call. Is it an older release?');
}
