import { Clock, type Timer } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { READ_TIMEOUT_MS } from '../../protocol/methods.js';
import type { Refusal } from '../../protocol/send.js';
import type { Timings } from './settings.js';
import type { Reply, Sidecar } from './sidecar-process.js';

const MAX_WAITING_READS = 1000;

/** In the order in which they are served. `quick` reads are the kinds that a send is prepared from. */
const LANES = ['quick', 'bulk', 'poll'] as const;
export type Lane = (typeof LANES)[number];

type Callee = Pick<Sidecar, 'alive' | 'call' | 'kill'>;

interface WaitingRead {
  call: string;
  args: object;
  sinceMs: number;
  resolve: (reply: Reply) => void;
  reject: (failure: TerminalFailure) => void;
}

interface WaitingSend {
  args: object;
  obstacle: () => Refusal | undefined;
  resolve: (reply: Reply | Refusal) => void;
  expiry?: Timer;
}

/**
 * Decides whose turn it is at the sidecar, and when a call has hung. A call is written only once the one before it has
 * been answered, so a send that has to wait does so here, where it can still be dropped.
 */
export class CallLine {
  private sidecar: Callee | undefined;
  private current: { sidecar: Callee; lane: Lane | 'send'; call: string; sinceMs: number } | undefined;
  private readonly reads: Record<Lane, WaitingRead[]> = { quick: [], bulk: [], poll: [] };
  private waitingSend: WaitingSend | undefined;
  private readonly waitingForSidecar: (() => void)[] = [];
  private reservations = 0;
  private watchdog: Timer | undefined;

  constructor(
    private readonly timings: Timings,
    private readonly onHang: (call: string) => void,
  ) {}

  /** Until there is one, and again after it has ended, calls wait. */
  serveWith(sidecar: Callee): void {
    this.sidecar = sidecar;
    for (const resolve of this.waitingForSidecar.splice(0)) resolve();
    this.advance();
  }

  /** Undefined if there is a sidecar. Otherwise it resolves when one comes, or the line is cleared. */
  nextSidecar(): Promise<void> | undefined {
    return this.sidecar?.alive ? undefined : new Promise((resolve) => this.waitingForSidecar.push(resolve));
  }

  read(lane: Lane, call: string, args: object): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.reads[lane].length >= MAX_WAITING_READS) {
        throw new TerminalFailure('engine_busy', 'Too many calls are waiting for the terminal.');
      }
      this.reads[lane].push({ call, args, sinceMs: Clock.monotonicMs(), resolve, reject });
      this.advance();
    });
  }

  /** Goes before every read. A refusal means that it never reached the sidecar. */
  send(args: object, obstacle: () => Refusal | undefined): Promise<Reply | Refusal> {
    if (this.waitingSend) return Promise.resolve('busy');
    return new Promise((resolve) => {
      const send: WaitingSend = (this.waitingSend = { args, obstacle, resolve });
      this.advance();
      if (this.waitingSend === send) send.expiry = Clock.after(this.timings.sendWaitMs, () => this.dropSend('busy'));
    });
  }

  /** Keeps bulk reads and polls from starting, until the function that it returns is called. */
  reserve(): () => void {
    let held = true;
    this.reservations += 1;
    this.watch();
    return () => {
      if (held) this.reservations -= 1;
      held = false;
      this.advance();
    };
  }

  /** A read that has only just begun is spared: whoever lost patience was waiting for something else. */
  interrupt(): void {
    this.dropSend('withdrawn');
    const { current } = this;
    if (!current) return;
    if (current.lane === 'send' || Clock.monotonicMs() - current.sinceMs >= this.timings.tradePatienceMs) this.giveUp();
  }

  /** Fails all that wait, when no sidecar is coming soon. */
  clear(): void {
    this.dropSend('account_not_connected');
    for (const resolve of this.waitingForSidecar.splice(0)) resolve();
    for (const { reject } of LANES.flatMap((lane) => this.reads[lane].splice(0))) {
      reject(new TerminalFailure('account_not_connected', 'The terminal is not connected.'));
    }
  }

  private advance(): void {
    const { sidecar } = this;
    if (!this.current && sidecar?.alive && !this.beginSend(sidecar)) this.beginRead(sidecar);
    this.watch();
  }

  private beginSend(sidecar: Callee): boolean {
    const send = this.takeSend();
    if (!send) return false;
    const refusal = send.obstacle();
    if (refusal) send.resolve(refusal);
    else this.begin(sidecar, 'send', { ...send, call: 'send' });
    return !refusal;
  }

  private beginRead(sidecar: Callee): void {
    for (const lane of this.reservations > 0 ? (['quick'] as const) : LANES) {
      for (let read = this.reads[lane].shift(); read; read = this.reads[lane].shift()) {
        if (Clock.monotonicMs() - read.sinceMs < READ_TIMEOUT_MS) {
          this.begin(sidecar, lane, read);
          return;
        }
        // Its caller has given up.
        read.reject(new TerminalFailure('terminal_timeout', 'The terminal did not answer in time.'));
      }
    }
  }

  private begin(sidecar: Callee, lane: Lane | 'send', turn: Pick<WaitingRead, 'call' | 'args' | 'resolve'>): void {
    this.current = { sidecar, lane, call: turn.call, sinceMs: Clock.monotonicMs() };
    void sidecar.call(turn.call, turn.args).then((reply) => {
      this.current = undefined;
      turn.resolve(reply);
      this.advance();
    });
  }

  /** A send's deadline is its caller's. A read's is here, because nobody waits for a poll. */
  private watch(): void {
    this.watchdog?.cancel();
    const { current, timings } = this;
    if (!current || current.lane === 'send') return;
    const blocksTrade = this.waitingSend !== undefined || (this.reservations > 0 && current.lane !== 'quick');
    const limitMs = blocksTrade ? timings.tradePatienceMs : timings.hungReadMs;
    this.watchdog = Clock.after(Math.max(0, current.sinceMs + limitMs - Clock.monotonicMs()), () => this.giveUp());
  }

  private giveUp(): void {
    if (!this.current) return;
    const { call, sidecar } = this.current;
    void sidecar.kill();
    this.onHang(call);
  }

  private takeSend(): WaitingSend | undefined {
    const send = this.waitingSend;
    this.waitingSend = undefined;
    send?.expiry?.cancel();
    return send;
  }

  private dropSend(reason: Refusal): void {
    this.takeSend()?.resolve(reason);
  }
}
