import { Clock } from '../clock/clock.js';
import { ApiError } from '../platform/errors.js';
import type { Log } from '../platform/log.js';
import { repeat, type Repeating } from '../platform/repeat.js';
import type { Pairing } from '../protocol/pairing.js';
import { WrongProtocol, describeProblem } from './dial.js';
import { HostSession, type SessionListener } from './host-session.js';

const PAUSE_MS = 250;
const PING_EVERY_MS = 2000;

/** Keeps a session open to one host for as long as it can be reached. */
export class HostLink {
  /** Resolves when the first attempt to connect has ended, either way. */
  readonly tried: Promise<void>;
  /** Why the host cannot be reached, for an operator. */
  problem: string | null = null;
  /** The protocol that the host named, if it refused the last attempt for having another. */
  refusedFor: number | undefined;
  private current?: HostSession;
  private pingedAtMs = -Infinity;
  private closing = false;
  private loop!: Repeating;

  constructor(
    private readonly pairing: () => Pairing,
    private readonly listener: SessionListener,
    private readonly log: Log,
  ) {
    this.tried = new Promise((resolve) => {
      this.loop = repeat('The link to a host', PAUSE_MS, log, () => this.keepUp().finally(resolve));
    });
  }

  get session(): HostSession | undefined {
    return this.current?.isOpen ? this.current : undefined;
  }

  close(): void {
    this.closing = true;
    void this.loop.stop();
    this.current?.close();
  }

  private async keepUp(): Promise<void> {
    try {
      if (!this.session) await this.connect();
      else if (Clock.monotonicMs() - this.pingedAtMs >= PING_EVERY_MS) {
        this.pingedAtMs = Clock.monotonicMs();
        await this.session.ping();
      }
    } catch (error) {
      this.current?.close();
      const problem = error instanceof ApiError ? error.message : describeProblem(error);
      if (problem !== this.problem && !this.closing) this.log.warn({ problem }, 'A terminal host cannot be reached');
      this.problem = problem;
      this.refusedFor = error instanceof WrongProtocol ? error.protocol : undefined;
    }
  }

  private async connect(): Promise<void> {
    const session = (this.current = await HostSession.open(this.pairing(), this.listener));
    if (this.closing) {
      session.close();
      return;
    }
    this.problem = null;
    this.refusedFor = undefined;
    this.log.info('Connected to a terminal host');
    const announce = () => this.listener({ method: 'link' }, session);
    announce();
    void session.closed.then(announce);
  }
}
