/** How a delivery moves. A phase handler names an event, and this table says what follows from it. */
import { Clock } from '../../clock/clock.js';
import { backOffMs } from '../../platform/back-off.js';
import type { DeliveryReason, Verdict } from '../instructions/reasons.js';
import { applyChanges, withDelivery, type DeliveryRun, type RunChange } from './delivery-run.js';
import type { Delivery, DeliveryState, Phase } from './delivery.entity.js';

interface Transition {
  /** The phase in which the same run goes on. */
  to?: Phase;
  /** When the next run is due. It ends this one. `soon` grows with the delivery's age, and `back_off` with each failure. */
  due?: 'now' | 'soon' | 'back_off' | 'never';
  /** Which later entries wait for the delivery meanwhile. Left out, the same as before. */
  holds?: Delivery['holds'];
  /** Shown meanwhile in place of `running`. */
  state?: 'unknown';
  /** The message adds that nobody need send it again. */
  retries?: true;
}

const IN_EVERY_PHASE = {
  /** A step has ended, and the phase has more to decide. */
  step_ended: {},
  steps_planned: { due: 'now' },
  step_awaits_budget: { due: 'soon', holds: 'lane' },
  step_in_flight: { due: 'soon' },
  step_unknown: { due: 'soon', holds: 'symbol', state: 'unknown' },
  step_failed: { due: 'back_off', holds: 'lane', retries: true },
  /** It depends on an earlier trade whose outcome has yet to show. */
  unsettled: { due: 'soon', holds: 'lane' },
  terminal_away: { due: 'soon', holds: 'lane', retries: true },
  no_price: { due: 'soon', holds: 'lane', retries: true },
  /** Fillgate's own code threw. */
  fault: { due: 'soon', holds: 'lane' },
  finished: { due: 'never' },
} as const;

const TRANSITIONS = {
  exit: { ...IN_EVERY_PHASE, ready_to_enter: { to: 'entry' } },
  // Entries keep their order, so one that is on its way holds back all later ones.
  entry: {
    ...IN_EVERY_PHASE,
    blocked: { due: 'now', holds: 'account' },
    steps_planned: { due: 'now', holds: 'account' },
    // It may be waiting for another account's terminal, so it holds back only the entries on its own symbol.
    step_awaits_budget: { due: 'soon', holds: 'symbol' },
    step_failed: { due: 'back_off', holds: 'account', retries: true },
    unsettled: { due: 'soon', holds: 'symbol' },
    terminal_away: { due: 'soon', holds: 'account', retries: true },
    filled: { to: 'protect' },
    closes_first: { to: 'exit' },
  },
  protect: { ...IN_EVERY_PHASE, stop_refused: { to: 'exit' } },
  modify: { ...IN_EVERY_PHASE, stop_reached: { to: 'exit' } },
  kill: { ...IN_EVERY_PHASE, fault: { due: 'soon', holds: 'account' } },
} as const satisfies Record<Phase, Record<string, Transition>>;

type EventOf<In extends Phase> = In extends Phase ? keyof (typeof TRANSITIONS)[In] : never;

/** What a phase handler returns. The changes are applied first, in their order. */
export type PhaseDecision<In extends Phase = Phase> = EventDecision<EventOf<In>>;

interface EventDecision<Event> {
  event: Event;
  /** Why it waits, or why it did not end as `done`. */
  why?: Verdict;
  changes?: readonly RunChange[];
}

export const MAX_BACK_OFF_MS = 30_000;
const BACK_OFF = { firstMs: 250, maxMs: MAX_BACK_OFF_MS };
const SOONEST_RUN_MS = 50;
const LATEST_RUN_MS = 2000;
const RETRYING = 'Fillgate tries again by itself.';
/** Its column holds 1,000, which leaves room for `RETRYING`. */
const MAX_MESSAGE_LENGTH = 950;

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

export function applyDecision(before: DeliveryRun, { event, why, changes = [] }: PhaseDecision): DeliveryRun {
  const row: Partial<Record<EventOf<Phase>, Transition>> = TRANSITIONS[before.phase];
  const transition = row[event];
  if (!transition) throw new Error(`The phase ${before.phase} has no event ${event}.`);

  const run = applyChanges(before, changes);
  // Several steps that fail in one run count as one failure.
  if (run.over) return run;
  if (transition.to) return applyChanges({ ...run, phase: transition.to }, [{ progress: { setbacks: 0 } }]);
  if (!transition.due) return run;
  // A dry run answers at once, so what a live one would wait for ends it.
  if (transition.due === 'never' || (why && run.job.dry)) return finish(run, why ?? run.progress.problem);
  return postpone(run, transition, why);
}

function postpone(run: DeliveryRun, transition: Transition, why: Verdict | undefined): DeliveryRun {
  const { due, holds = run.delivery.holds, state = 'running', retries } = transition;
  const { progress } = run;
  const ageMs = Math.abs(Clock.nowMs() - run.delivery.createdAt.getTime());
  const soonMs = why ? Math.min(Math.max(SOONEST_RUN_MS, ageMs / 10), LATEST_RUN_MS) : SOONEST_RUN_MS;
  const waitMs = due === 'back_off' ? backOffMs(BACK_OFF, progress.setbacks) : due === 'soon' ? soonMs : 0;

  const ended = endRun(run, why);
  return withDelivery(ended, {
    state,
    holds,
    dueAt: new Date(Clock.nowMs() + waitMs),
    ...(due === 'back_off' && { progress: { ...progress, setbacks: progress.setbacks + 1 } }),
    ...(retries && { message: `${ended.delivery.message ?? ''} ${RETRYING}` }),
  });
}

function finish(run: DeliveryRun, why: Verdict | undefined): DeliveryRun {
  const state = finalState(run.progress.acted, why);
  const message = run.job.dry ? 'The dry run passed. Nothing was sent.' : null;
  const outcome = { state, dueAt: null, finishedAt: Clock.now(), ...(state === 'done' && { reason: null, message }) };
  return withDelivery(endRun(run, why), outcome);
}

function endRun(run: DeliveryRun, why: Verdict | undefined): DeliveryRun {
  const ended = withDelivery({ ...run, over: true }, { phase: run.phase });
  if (!why) return ended;
  // The same cause, met again and again, is noted once.
  const { message, trace } = run.delivery;
  const isNoted = message?.startsWith(why.message) === true || trace.at(-1)?.text.endsWith(why.message) === true;
  const noted = isNoted ? ended : applyChanges(ended, [{ note: why.message }]);
  return withDelivery(noted, { reason: why.reason, message: why.message.slice(0, MAX_MESSAGE_LENGTH) });
}

/** Starts a finished delivery again for an entry that has shown up late: to close it, or to set its levels. */
export function revived(delivery: Delivery, phase: 'exit' | 'protect'): Delivery {
  const now = Clock.now();
  const line = { at: now.toISOString(), text: 'An earlier entry that had left no trace has shown up after all.' };
  return {
    ...delivery,
    state: 'running',
    reason: null,
    message: null,
    phase,
    holds: 'lane',
    dueAt: now,
    finishedAt: null,
    progress: { ...delivery.progress, revived: true, setbacks: 0, ...(phase === 'protect' && { acted: true }) },
    trace: [...delivery.trace, line],
  };
}
