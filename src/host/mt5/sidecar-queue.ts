import { Clock, type Timer } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { READ_TIMEOUT_MS } from '../../protocol/methods.js';
import type { Refusal } from '../../protocol/send.js';
import type { Mt5Timings } from './settings.js';
import type { SidecarReply, Sidecar } from './sidecar-process.js';

const MAX_WAITING_READS = 1000;

/** Highest first. `quick` reads are those that a send is prepared from, and `poll` those of the monitor. */
const PRIORITIES = ['quick', 'bulk', 'poll'] as const;
export type ReadPriority = (typeof PRIORITIES)[number];

type CallableSidecar = Pick<Sidecar, 'alive' | 'call' | 'kill'>;

interface WaitingRead {
  call: string;
  args: object;
  sinceMs: number;
  resolve: (reply: SidecarReply) => void;
  reject: (failure: TerminalFailure) => void;
}

interface WaitingSend {
  args: object;
  reasonToRefuse: () => Refusal | undefined;
  resolve: (reply: SidecarReply | Refusal) => void;
  expiry?: Timer;
}

/**
 * Orders the calls to the Python sidecar, and kills it if one hangs. A call is written only once the one before it has
 * been answered, so a send that has to wait does so here, where it can still be dropped.
 */
export class SidecarQueue {
  private sidecar: CallableSidecar | undefined;
  private current:
    { sidecar: CallableSidecar; priority: ReadPriority | 'send'; call: string; sinceMs: number } | undefined;
  private readonly reads: Record<ReadPriority, WaitingRead[]> = { quick: [], bulk: [], poll: [] };
  private waitingSend: WaitingSend | undefined;
  private readonly waitingForSidecar: (() => void)[] = [];
  private reservations = 0;
  private watchdog: Timer | undefined;

  constructor(
    private readonly timings: Mt5Timings,
    private readonly onHang: (call: string) => void,
  ) {}

  /** Sets the sidecar that takes the calls. While there is no live one, calls wait. */
  serveWith(sidecar: CallableSidecar): void {
    this.sidecar = sidecar;
    for (const resolve of this.waitingForSidecar.splice(0)) resolve();
    this.advance();
  }

  /** Undefined if there is a sidecar. Otherwise it resolves when one comes, or the queue is cleared. */
  nextSidecar(): Promise<void> | undefined {
    return this.sidecar?.alive ? undefined : new Promise((resolve) => this.waitingForSidecar.push(resolve));
  }

  read(priority: ReadPriority, call: string, args: object): Promise<SidecarReply> {
    return new Promise((resolve, reject) => {
      if (this.reads[priority].length >= MAX_WAITING_READS) {
        throw new TerminalFailure('engine_busy', 'Too many calls are waiting for the terminal.');
      }
      this.reads[priority].push({ call, args, sinceMs: Clock.monotonicMs(), resolve, reject });
      this.advance();
    });
  }

  /** Goes before every read. A refusal means that it never reached the sidecar. */
  send(args: object, reasonToRefuse: () => Refusal | undefined): Promise<SidecarReply | Refusal> {
    if (this.waitingSend) return Promise.resolve('busy');
    return new Promise((resolve) => {
      const send: WaitingSend = (this.waitingSend = { args, reasonToRefuse, resolve });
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

  /** Kills the sidecar if it hangs. A read that has just begun is spared, since an earlier call caused the timeout. */
  interrupt(): void {
    this.dropSend('withdrawn');
    const { current } = this;
    if (!current) return;
    if (current.priority === 'send' || Clock.monotonicMs() - current.sinceMs >= this.timings.tradePatienceMs)
      this.giveUp();
  }

  /** Fails all waiting calls. Use it when no sidecar is coming soon. */
  clear(): void {
    this.dropSend('account_not_connected');
    for (const resolve of this.waitingForSidecar.splice(0)) resolve();
    for (const { reject } of PRIORITIES.flatMap((priority) => this.reads[priority].splice(0))) {
      reject(new TerminalFailure('account_not_connected', 'The terminal is not connected.'));
    }
  }

  private advance(): void {
    const { sidecar } = this;
    if (!this.current && sidecar?.alive && !this.beginSend(sidecar)) this.beginRead(sidecar);
    this.watch();
  }

  private beginSend(sidecar: CallableSidecar): boolean {
    const send = this.takeSend();
    if (!send) return false;
    const refusal = send.reasonToRefuse();
    if (refusal) send.resolve(refusal);
    else this.begin(sidecar, 'send', { ...send, call: 'send' });
    return !refusal;
  }

  private beginRead(sidecar: CallableSidecar): void {
    for (const priority of this.reservations > 0 ? (['quick'] as const) : PRIORITIES) {
      for (let read = this.reads[priority].shift(); read; read = this.reads[priority].shift()) {
        if (Clock.monotonicMs() - read.sinceMs < READ_TIMEOUT_MS) {
          this.begin(sidecar, priority, read);
          return;
        }
        // Its caller has given up.
        read.reject(new TerminalFailure('terminal_timeout', 'The terminal did not answer in time.'));
      }
    }
  }

  private begin(
    sidecar: CallableSidecar,
    priority: ReadPriority | 'send',
    turn: Pick<WaitingRead, 'call' | 'args' | 'resolve'>,
  ): void {
    this.current = { sidecar, priority, call: turn.call, sinceMs: Clock.monotonicMs() };
    void sidecar.call(turn.call, turn.args).then((reply) => {
      this.current = undefined;
      turn.resolve(reply);
      this.advance();
    });
  }

  /** Starts the timeout of the current read, since no caller waits for a poll. A send is timed by its caller. */
  private watch(): void {
    this.watchdog?.cancel();
    const { current, timings } = this;
    if (!current || current.priority === 'send') return;
    const blocksTrade = this.waitingSend !== undefined || (this.reservations > 0 && current.priority !== 'quick');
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
