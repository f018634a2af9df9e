import type { Logger } from 'pino';
import { Clock } from '../../clock/clock.js';
import type { Refusal, SendFrame, SendOutcome } from '../../protocol/send.js';
import type { Journal } from '../journal/journal.js';
import { SendAttempt, MAX_TIMER_MS, refused } from './attempt.js';
import type { TerminalRun } from './terminal-run.js';

/** A gateway hands over one request at a time, so a queue this long means that something is wrong. */
export const MAX_QUEUED_SENDS = 64;

interface QueuedSend {
  frame: SendFrame;
  settle: (outcome: SendOutcome) => void;
}

/** Sends an account's requests one at a time. Entries go last; otherwise the order is kept. */
export class TerminalSendQueue {
  private waiting: QueuedSend[] = [];
  private current: { attempt: SendAttempt; ended: Promise<void> } | undefined;

  constructor(
    private readonly currentRun: () => TerminalRun | undefined,
    private readonly journal: Journal,
    private readonly log: Logger,
  ) {}

  submit(frame: SendFrame): Promise<SendOutcome> {
    if (this.currentRun()?.stopping) return Promise.resolve(refused('account_not_connected'));
    if (frame.exposure !== 'exit' && this.waiting.length >= MAX_QUEUED_SENDS) return Promise.resolve(refused('busy'));
    return new Promise((settle) => {
      this.waiting.push({ frame, settle });
      this.advance();
    });
  }

  abandon(request: string): void {
    this.withdraw('withdrawn', (frame) => frame.request === request);
    if (this.current?.attempt.frame.request === request) this.current.attempt.abandon();
  }

  /** Refuses every matching request whose order has not gone out. */
  withdraw(reason: Refusal, matches: (frame: SendFrame) => boolean): void {
    const withdrawn = this.waiting.filter(({ frame }) => matches(frame));
    this.waiting = this.waiting.filter(({ frame }) => !matches(frame));
    for (const { settle } of withdrawn) settle(refused(reason));
    if (this.current && matches(this.current.attempt.frame)) this.current.attempt.withdraw(reason);
  }

  /** Waits for the request in flight, if it matches, and abandons it once it has been out for `graceMs`. */
  async letFinish(graceMs: number, matches: (frame: SendFrame) => boolean): Promise<void> {
    if (!this.current || !matches(this.current.attempt.frame)) return;
    const { attempt, ended } = this.current;
    const leftMs = Math.max(0, attempt.sinceMs + graceMs - Clock.monotonicMs());
    const grace = Clock.after(Math.min(leftMs, MAX_TIMER_MS), attempt.abandon.bind(attempt));
    await ended;
    grace.cancel();
  }

  private advance(): void {
    while (!this.current) {
      const next = this.takeNext();
      if (!next) return;
      const run = this.currentRun();
      if (run) this.begin(next, run);
      else next.settle(refused('account_not_connected'));
    }
  }

  private takeNext(): QueuedSend | undefined {
    const urgent = this.waiting.findIndex(({ frame }) => frame.exposure !== 'entry');
    return this.waiting.splice(Math.max(urgent, 0), 1)[0];
  }

  private begin({ frame, settle }: QueuedSend, run: TerminalRun): void {
    const attempt = new SendAttempt(frame, run, this.journal, this.log);
    const ended = attempt.make().then((outcome) => {
      settle(outcome);
      this.current = undefined;
      this.advance();
    });
    this.current = { attempt, ended };
  }
}
