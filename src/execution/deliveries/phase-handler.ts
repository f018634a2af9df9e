import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { verdict } from '../instructions/reasons.js';
import { withoutCallToRetry } from '../steps/setback.js';
import { applyChanges, type DeliveryRun, type RunChange } from './delivery-run.js';
import type { Phase } from './delivery.entity.js';
import { applyDecision, type PhaseDecision } from './transitions.js';

/** Decides what a delivery does in one of its phases. It leaves the run as it is, and returns what is to change. */
export interface PhaseHandler<In extends Phase> {
  /** Changes that must be stored even if the terminal cannot be read. It is called before every `decide`. */
  prepare?(run: DeliveryRun): RunChange[];
  /** Called when no step is in flight, though some may be unknown. */
  decide(run: DeliveryRun): Promise<PhaseDecision<In>>;
  /** Called for each of the phase's steps that has an outcome. */
  onStepEnded?(run: DeliveryRun, request: StoredRequest): PhaseDecision<In>;
}

export type PhaseHandlers = { [In in Phase]: PhaseHandler<In> };

/** What has become of a delivery's stored steps. */
export interface StepOutcomes {
  ended: readonly StoredRequest[];
  inFlight: boolean;
  /** One is not a request yet, because its owner's budget is still being checked. */
  awaitsBudget?: boolean;
}

/** Takes a run through the handlers until it has been decided when the next one is due. */
export async function runPhases(
  start: DeliveryRun,
  handlers: PhaseHandlers,
  steps: StepOutcomes,
): Promise<DeliveryRun> {
  let run = start;
  for (const request of steps.ended) {
    run = applyDecision(run, handlers[run.phase].onStepEnded?.(run, request) ?? { event: 'step_ended' });
  }
  if (steps.awaitsBudget) run = applyDecision(run, { event: 'step_awaits_budget' });
  if (steps.inFlight) run = applyDecision(run, { event: 'step_in_flight' });
  while (!run.over) {
    const handler = handlers[run.phase];
    run = applyChanges(run, handler.prepare?.(run) ?? []);
    const decision: Promise<PhaseDecision> = handler.decide(run);
    run = applyDecision(run, await decision.catch(waitForTerminal));
  }
  return run;
}

function waitForTerminal(error: unknown): PhaseDecision {
  if (!(error instanceof TerminalFailure)) throw error;
  const message = withoutCallToRetry(error.message);
  return error.code === 'no_price'
    ? { event: 'no_price', why: verdict('no_price', message) }
    : { event: 'terminal_away', why: verdict('account_not_connected', message) };
}
