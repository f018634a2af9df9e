import type { Logger } from 'pino';
import { Clock } from '../../clock/clock.js';
import type { Refusal, SendFrame, SendOutcome } from '../../protocol/send.js';
import type { TradeRequest } from '../../trading/records.js';
import type { Journal } from '../journal/journal.js';
import type { SendReply } from '../terminal.js';
import { answered } from './fills.js';
import { followFill, needsFollowing } from './follow-fill.js';
import { prepare } from './prepare.js';
import { rememberLevels } from './remember-levels.js';
import type { TerminalRun } from './terminal-run.js';

/** Node fires a longer timer at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export function refused(reason: Refusal): SendOutcome {
  return { kind: 'refused', reason };
}

/** The reason to refuse a request that is past its deadline, or is an entry from before the kill switch. */
export function refusalIfStale(frame: SendFrame, epoch: number): Refusal | undefined {
  if (frame.exposure === 'entry' && frame.epoch < epoch) return 'kill_switch_engaged';
  return Clock.nowMs() > frame.deadlineMs || Clock.monotonicMs() > frame.deadlineUptimeMs ? 'expired' : undefined;
}

/** Prepares, journals and sends one request. This is the only place that calls `terminal.send`. */
export class SendAttempt {
  /** On the monotonic clock: when the order was sent, or before that when this attempt began. */
  sinceMs = Clock.monotonicMs();
  /** The outcome to report if the attempt ended right now. */
  private known = refused('terminal_error');
  private stage: 'preparing' | 'out' | 'back' = 'preparing';
  private withdrawal: Refusal | undefined;
  private endWait: (() => void) | undefined;
  private endReservation: (() => void) | undefined;

  constructor(
    readonly frame: SendFrame,
    private readonly run: TerminalRun,
    private readonly journal: Journal,
    private readonly log: Logger,
  ) {}

  /** Never rejects. A broker's answer is in the journal on return. A refusal must be recorded by the caller. */
  async make(): Promise<SendOutcome> {
    try {
      this.endReservation = this.run.terminal.reserve?.();
      return await this.prepareAndSend();
    } catch (err) {
      this.log.warn({ err, request: this.frame.request, outcome: this.known.kind }, 'A send met an error');
      return this.known;
    } finally {
      this.endReservation?.();
    }
  }

  /** Has no effect once the order is out. */
  withdraw(reason: Refusal): void {
    if (this.stage !== 'preparing') return;
    this.withdrawal ??= reason;
    this.endWait?.();
  }

  /** Withdraws the request, or stops waiting for its answer. Has no effect once that has come. */
  abandon(): void {
    if (this.stage === 'out') this.endWait?.();
    else this.withdraw('withdrawn');
  }

  private async prepareAndSend(): Promise<SendOutcome> {
    const { frame, run, journal } = this;
    // Waits for a new sidecar outside the read timeout, which Python's start can exceed. An exit must still go out.
    const recovery = run.terminal.recovery?.();
    if (recovery) await this.unlessGivenUp(recovery);
    const early = this.reasonToRefuse();
    if (early) return refused(early);

    const prepared = await this.unlessGivenUp(run.read(prepare(run, frame.intent)));
    if (typeof prepared === 'string') return refused(prepared);
    if (!prepared || this.withdrawal) return refused(this.withdrawal ?? 'withdrawn');

    const begun: SendOutcome = {
      kind: 'silent',
      sent: prepared.sent,
      before: prepared.before,
      netted: prepared.netted,
      withheld: prepared.withheld,
    };
    journal.record(frame, begun);
    const synced = journal.sync().then(
      () => true,
      () => false,
    );
    if ((await this.unlessGivenUp(synced)) === false) return refused('journal_unwritable');

    // No await may come between this check and the send, or the kill switch could be engaged in the gap.
    const late = this.reasonToRefuse();
    if (late) return refused(late);
    this.known = begun;
    const reply = await this.orderSend(prepared.sent);
    if (reply.kind === 'silent') return begun;
    if (reply.kind === 'refused') return refused(reply.reason);

    // Recorded before the follow-up too, so that a crash during it does not lose the answer.
    this.recordOutcome(answered(prepared, reply.result, false));
    if (needsFollowing(prepared, reply.result)) this.recordOutcome(await followFill(run, prepared, reply.result));
    rememberLevels(run, prepared, this.known);
    return this.known;
  }

  private reasonToRefuse(): Refusal | undefined {
    const { frame, run, journal } = this;
    const reason = this.withdrawal ?? refusalIfStale(frame, journal.epoch(frame.account));
    if (reason) return reason;
    if (!journal.admits(frame.exposure)) return 'journal_unwritable';
    return run.connected ? undefined : 'account_not_connected';
  }

  private async orderSend(request: TradeRequest): Promise<SendReply> {
    const { frame, run } = this;
    this.stage = 'out';
    this.sinceMs = Clock.monotonicMs();
    run.orderOut = true;
    const timeout = Clock.after(Math.min(frame.timeoutMs, MAX_TIMER_MS), () => this.endWait?.());
    try {
      const sending = run.terminal.send(request, () => this.reasonToRefuse());
      this.endReservation?.();
      const reply = await this.unlessGivenUp(sending);
      if (reply) return reply;
      this.log.warn({ request: frame.request }, 'Gave up waiting for the answer to an order');
      run.interrupt();
      return { kind: 'silent' };
    } finally {
      timeout.cancel();
      run.orderOut = false;
      this.stage = 'back';
    }
  }

  private recordOutcome(outcome: SendOutcome): void {
    this.known = outcome;
    this.journal.record(this.frame, outcome);
  }

  /** Resolves with undefined if the request is withdrawn, abandoned or timed out first. */
  private unlessGivenUp<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      this.endWait = () => resolve(undefined);
      work.then(resolve, reject);
    });
  }
}
