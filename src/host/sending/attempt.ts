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

/** Why a frame is no longer good, if it is not. */
export function staleness(frame: SendFrame, epoch: number, nowMs: number): Refusal | undefined {
  if (frame.exposure === 'entry' && frame.epoch < epoch) return 'kill_switch_engaged';
  return nowMs > frame.deadlineMs ? 'expired' : undefined;
}

/** One request's turn at the terminal. This is the only place that calls `terminal.send`. */
export class Attempt {
  /** When its order went out; until then, when its turn came. On the monotonic clock. */
  sinceMs = Clock.monotonicMs();
  /** What would be true if the attempt ended right now. */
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

  /** Never fails. An answer is in the journal on return; a refusal is the caller's to record. */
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
    // Python can take longer to start than a read may, and an exit behind a hung entry must still go out.
    const recovery = run.terminal.recovery?.();
    if (recovery) await this.unlessGivenUp(recovery);
    const early = this.obstacle();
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

    // No await may come between this check and the send: a fence could slip into the gap.
    const late = this.obstacle();
    if (late) return refused(late);
    this.known = begun;
    const reply = await this.orderSend(prepared.sent);
    if (reply.kind === 'silent') return begun;
    if (reply.kind === 'refused') return refused(reply.reason);

    // Recorded before the follow-up too, so that a crash during it does not lose the answer.
    this.learn(answered(prepared, reply.result, false));
    if (needsFollowing(prepared, reply.result)) this.learn(await followFill(run, prepared, reply.result));
    rememberLevels(run, prepared, this.known);
    return this.known;
  }

  private obstacle(): Refusal | undefined {
    const { frame, run, journal } = this;
    const reason = this.withdrawal ?? staleness(frame, journal.epoch(frame.account), Clock.nowMs());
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
      const sending = run.terminal.send(request, () => this.obstacle());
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

  private learn(outcome: SendOutcome): void {
    this.known = outcome;
    this.journal.record(this.frame, outcome);
  }

  /** Undefined if `endWait` comes first. */
  private unlessGivenUp<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      this.endWait = () => resolve(undefined);
      work.then(resolve, reject);
    });
  }
}
