import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { Ticket } from '../../trading/records.js';
import type { ExitPlan } from '../exit-plans/exit-plan.entity.js';
import { onlyEnters, type Deliverable } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import type { Wording } from '../instructions/owner.js';
import type { Ownership } from '../lanes/ownership.js';
import type { PlannedStep } from '../steps/step.js';
import type { Delivery, Phase } from './delivery.entity.js';
import type { Progress } from './progress.js';

const MAX_TRACE_LINES = 60;
const MAX_LINE_LENGTH = 300;
const MAX_REQUESTS_LISTED = 200;

/**
 * One run of a delivery: from reading it and its account's lanes to storing both again, together or not at all.
 * A run is a value. `applyChanges` and `applyDecision` return the next one.
 */
export interface DeliveryRun {
  readonly account: Account;
  readonly terminal: RemoteTerminal;
  readonly wording: Wording;
  /** An earlier delivery keeps it from opening anything yet. */
  readonly blocked: boolean;
  readonly phase: Phase;
  readonly delivery: Readonly<Delivery>;
  /** What the present phase carries out: the delivery's job, or an earlier entry that its exit reopens. */
  readonly job: DeliveryJob;
  readonly progress: Readonly<Progress>;
  readonly ownership: Ownership;
  /** The exit plans that are to be stored with the run. */
  readonly exitPlans: readonly ExitPlan[];
  /** In a dry run, the lots that would have been closed by now, by the position's identifier. */
  readonly wouldClose: ReadonlyMap<Ticket, number>;
  readonly wouldCancel: ReadonlySet<Ticket>;
  /** The run has ended: the delivery is finished, or its next run has a time. */
  readonly over: boolean;
}

/** What a phase handler can ask to have changed. */
export interface RunChange {
  /** A line for the trace. */
  note?: string;
  progress?: Partial<Progress>;
  ownership?: Ownership;
  exitPlans?: readonly ExitPlan[];
  /** A trade for the next run to submit. A dry run only notes it. */
  step?: PlannedStep;
  /** The id of a request that a step has become. */
  request?: string;
}

export function startRun(
  delivery: Delivery,
  context: Pick<DeliveryRun, 'account' | 'terminal' | 'wording' | 'blocked' | 'ownership'>,
): DeliveryRun {
  const { job, progress } = delivery;
  const phase = delivery.phase === 'dry' ? firstPhase(job.instruction) : delivery.phase;
  return withDelivery(
    {
      ...context,
      phase,
      delivery,
      job,
      progress,
      exitPlans: [],
      wouldClose: new Map(),
      wouldCancel: new Set(),
      over: false,
    },
    {},
  );
}

export function firstPhase(instruction: Deliverable): Phase {
  if (instruction.action === 'kill_switch') return 'kill';
  if (instruction.action === 'modify') return 'modify';
  return onlyEnters(instruction) ? 'entry' : 'exit';
}

/** Keeps `job` and `progress` in step with the delivery and the phase. */
export function withDelivery(run: DeliveryRun, columns: Partial<Delivery>): DeliveryRun {
  const delivery = { ...run.delivery, ...columns };
  const { job, progress } = delivery;
  return { ...run, delivery, progress, job: run.phase === 'exit' ? job : (progress.reopening ?? job) };
}

export function applyChanges(run: DeliveryRun, changes: readonly RunChange[]): DeliveryRun {
  return changes.reduce(applyChange, run);
}

function applyChange(run: DeliveryRun, change: RunChange): DeliveryRun {
  const { note, step, request, ownership = run.ownership, exitPlans = [] } = change;
  const progress = { ...run.progress, ...change.progress };
  if (request) progress.requests = keepEnds(progress.requests, request, MAX_REQUESTS_LISTED);
  const line = note && { at: Clock.now().toISOString(), text: note.slice(0, MAX_LINE_LENGTH) };
  const trace = line ? keepEnds(run.delivery.trace, line, MAX_TRACE_LINES) : run.delivery.trace;
  const changed = withDelivery({ ...run, ownership, exitPlans: [...run.exitPlans, ...exitPlans] }, { progress, trace });
  return step ? addStep(changed, step) : changed;
}

function addStep(run: DeliveryRun, step: PlannedStep): DeliveryRun {
  const number = run.progress.stepCount + 1;
  if (!run.job.dry) {
    const steps = [...run.progress.steps, { ...step, number }];
    return applyChange(run, { note: `Step ${number}: ${step.what}.`, progress: { stepCount: number, steps } });
  }
  const { intent } = step;
  const wouldClose = new Map(run.wouldClose);
  if (intent.kind === 'close') wouldClose.set(intent.identifier, intent.volume);
  const wouldCancel = intent.kind === 'cancel' ? new Set([...run.wouldCancel, intent.order]) : run.wouldCancel;
  return applyChange(
    { ...run, wouldClose, wouldCancel },
    { note: `Would ${step.what}.`, progress: { stepCount: number, acted: true } },
  );
}

/** Adds to a list that gives up its middle when it is full. */
function keepEnds<Item>(list: readonly Item[], item: Item, maxLength: number): Item[] {
  const longer = [...list, item];
  return longer.length > maxLength ? longer.toSpliced(maxLength / 2, 1) : longer;
}
