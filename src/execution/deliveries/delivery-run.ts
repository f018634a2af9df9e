/** One turn of a delivery: working copies of it and of the account's lanes, which are then stored together or not at all. */
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { Ticket } from '../../trading/records.js';
import type { Book, Mark } from '../lanes/lanes.js';
import { withMark } from '../lanes/marks.js';
import { entryScopeOf, scopeOf } from '../instructions/scope.js';
import { compact } from '../../hooks/messages/values.js';
import type { Job } from '../planning/job.js';
import type { DeliveryReason, Verdict } from '../planning/reasons.js';
import type { PlannedStep } from '../planning/step.js';
import type { Delivery, DeliveryState, Work } from './delivery.entity.js';
import { firstPhase } from './new-delivery.js';
import { stepKey, type Progress } from './progress.js';

const MAX_TRACE_LINES = 60;
const MAX_LINE_LENGTH = 300;
/** Its column holds 1,000, which leaves room for `RETRYING`. */
const MAX_MESSAGE_LENGTH = 950;
const RETRYING = 'Fillgate tries again by itself.';
const MAX_REQUESTS_LISTED = 200;
const FIRST_BACK_OFF_MS = 250;
export const MAX_BACK_OFF_MS = 30_000;
const SOONEST_LOOK_MS = 50;
const LATEST_LOOK_MS = 2000;

const NOTHING_TO_DO: readonly DeliveryReason[] = ['nothing_open', 'already_there', 'stopped_out'];
// prettier-ignore
const FAILURES: readonly DeliveryReason[] = [
  'account_not_connected', 'account_removed', 'no_price', 'market_closed', 'frozen', 'rejected', 'not_sent',
  'not_executed', 'stops_not_set', 'internal_error',
];

export function finalState(acted: boolean, verdict: Verdict | undefined): DeliveryState {
  if (!verdict) return 'done';
  if (NOTHING_TO_DO.includes(verdict.reason)) return acted ? 'done' : 'nothing_to_do';
  return acted ? 'partial' : FAILURES.includes(verdict.reason) ? 'failed' : 'refused';
}

export class Turn {
  readonly delivery: Delivery;
  readonly progress: Progress;
  phase: Work;
  /** It has been decided what the delivery does until its next turn. */
  over = false;
  /** In a dry run, the lots that would have been closed by now, by identifier. */
  readonly wouldClose = new Map<Ticket, number>();

  constructor(
    delivery: Delivery,
    readonly account: Account,
    readonly terminal: RemoteTerminal,
    public book: Book,
    /** An earlier delivery keeps it from opening anything yet. */
    readonly held: boolean,
  ) {
    this.delivery = structuredClone(delivery);
    this.progress = this.delivery.progress;
    this.phase = delivery.phase === 'dry' ? firstPhase(delivery.job.message) : delivery.phase;
  }

  /** What the present phase carries out. */
  get job(): Job {
    const { job, progress } = this.delivery;
    return this.phase === 'exit' ? job : (progress.reopening ?? job);
  }

  note(text: string): void {
    const line = { at: Clock.now().toISOString(), text: text.slice(0, MAX_LINE_LENGTH) };
    keepEnds(this.delivery.trace, line, MAX_TRACE_LINES);
  }

  noteRequest(id: string): void {
    keepEnds(this.progress.requests, id, MAX_REQUESTS_LISTED);
  }

  /** Records that the alert has been applied to its lanes. */
  mark(kind: Mark['kind'], side: Mark['side'], limits: Pick<Mark, 'partial' | 'orderType'> = {}): void {
    const { hook, firing, message } = this.job;
    const scope = kind === 'entry' ? entryScopeOf(message) : scopeOf(message);
    this.book = withMark(this.book, { hook, ...scope, kind, side, firing, ...compact(limits) });
  }

  /** Stores a step, which the next turn takes, and returns its key. A dry run only notes it, and goes on. */
  take(step: PlannedStep): string {
    const number = ++this.progress.stepCount;
    if (this.job.dry) {
      this.note(`Would ${step.what}.`);
      this.progress.acted = true;
    } else {
      this.progress.steps.push({ ...step, number });
      this.note(`Step ${number}: ${step.what}.`);
      this.leave('running', undefined, 0);
    }
    return stepKey(this.delivery.id, number);
  }

  moveOn(phase: Work): this {
    this.phase = phase;
    this.progress.setbacks = 0;
    return this;
  }

  /** Looks again soon, and less often as the delivery ages. */
  wait(why: Verdict | undefined, holds = this.delivery.holds, state: DeliveryState = 'running'): this {
    if (why && this.job.dry) return this.finish(why);
    const ageMs = Math.abs(Clock.nowMs() - this.delivery.createdAt.getTime());
    this.delivery.holds = holds;
    return this.leave(
      state,
      why,
      why ? Math.min(Math.max(SOONEST_LOOK_MS, ageMs / 10), LATEST_LOOK_MS) : SOONEST_LOOK_MS,
    );
  }

  waitInLine(): this {
    this.delivery.holds = 'account';
    return this.leave('running', undefined, 0);
  }

  /** After a step that failed and is to be tried again. Several in one turn count as one. */
  backOff(why: Verdict, holds = this.delivery.holds): void {
    if (this.over) return;
    this.delivery.holds = holds;
    this.leave('running', why, Math.min(FIRST_BACK_OFF_MS * 2 ** this.progress.setbacks++, MAX_BACK_OFF_MS));
    this.sayItRetries();
  }

  /** After a read that the terminal could not answer. */
  waitForTerminal(why: Verdict, holds: Delivery['holds']): void {
    this.wait(why, holds);
    if (!this.job.dry) this.sayItRetries();
  }

  private sayItRetries(): void {
    this.delivery.message = `${this.delivery.message ?? ''} ${RETRYING}`;
  }

  finish(verdict = this.progress.blemish): this {
    const state = finalState(this.progress.acted, verdict);
    this.leave(state, verdict, 0);
    if (state === 'done') {
      const message = this.job.dry ? 'The dry run passed. Nothing was sent.' : null;
      Object.assign(this.delivery, { reason: null, message });
    }
    Object.assign(this.delivery, { dueAt: null, finishedAt: Clock.now() });
    return this;
  }

  private leave(state: DeliveryState, why: Verdict | undefined, afterMs: number): this {
    const { delivery } = this;
    // The same cause, met again and again, is noted once.
    if (why && !delivery.message?.startsWith(why.message) && !delivery.trace.at(-1)?.text.endsWith(why.message))
      this.note(why.message);
    const told = why ? { reason: why.reason, message: why.message.slice(0, MAX_MESSAGE_LENGTH) } : {};
    Object.assign(delivery, { state, phase: this.phase, dueAt: new Date(Clock.nowMs() + afterMs), ...told });
    this.over = true;
    return this;
  }
}

/** Adds to a list that gives up its middle when it is full. */
function keepEnds<Item>(list: Item[], item: Item, maxLength: number): void {
  if (list.push(item) > maxLength) list.splice(maxLength / 2, 1);
}
