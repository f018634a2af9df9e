/** What the planned changes of a `modify` mean for its delivery: the plans to store, the steps, and the record of each. */
import { hasRules } from '../../trading/exit-rules.js';
import type { Ticket } from '../../trading/records.js';
import { MAX_POSITION_PLANS, changeRules, positionPlanCount, type LanePlans } from '../exit-plans/attachment.js';
import type { ExitPlan } from '../exit-plans/exit-plan.entity.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import type { Modification } from '../planning/modify-plan.js';
import { describeStopRules } from '../planning/stop-rules.js';
import { applyChanges, type DeliveryRun, type RunChange } from './delivery-run.js';
import type { PositionResult } from './progress.js';

export const TOO_MANY_PLANS = verdict(
  'too_many_positions',
  `At most ${MAX_POSITION_PLANS} positions of an account can be given a plan after they have opened. Clear some plans.`,
);

export function changesFor(start: DeliveryRun, modifications: Modification[], on: LanePlans, now: Date): RunChange[] {
  const all: RunChange[] = [];
  let run = start;
  for (const modification of modifications) {
    if (run.progress.dealtWith.includes(modification.subject)) continue;
    const changes = changesOf(run, modification, on, now);
    all.push(...changes);
    run = applyChanges(run, changes);
  }
  return all;
}

function changesOf(run: DeliveryRun, modification: Modification, on: LanePlans, now: Date): RunChange[] {
  const { subject, position, outcome } = modification;
  const dealtWith = [...run.progress.dealtWith, subject];
  const refused = (problem: Verdict) => [{ progress: { problem, dealtWith } }, withResult(run, subject, { problem })];
  if (isVerdict(outcome)) return refused(outcome);

  const { rules, step, changesPlan, problem, target } = outcome;
  const exitPlans = changeRules(rules, modification, on, now);
  if (passesCeiling(exitPlans, [...on.stored, ...run.exitPlans])) return refused(TOO_MANY_PLANS);
  const changes: RunChange[] = [withResult(run, subject, { stopBefore: position?.sl, target })];
  if (problem) changes.push({ progress: { problem } });
  if (changesPlan) {
    const note = `${run.job.dry ? 'Would change' : 'Changed'} the managed stops of ${subject}.`;
    changes.push({ note, progress: { acted: true } }, ...describeStopRules(rules).map((note) => ({ note })));
  }
  return [...changes, { exitPlans, step, progress: step ? {} : { dealtWith } }];
}

function passesCeiling(added: readonly ExitPlan[], known: readonly ExitPlan[]): boolean {
  const isNew = ({ target }: ExitPlan) => !known.some((plan) => plan.target === target && hasRules(plan.rules));
  if (positionPlanCount(added.filter(isNew)) === 0) return false;
  return positionPlanCount([...new Map(known.map((plan) => [plan.target, plan])).values()]) >= MAX_POSITION_PLANS;
}

/** Only a change of named positions keeps a result for each. What was noted of it first stands. */
export function withResult({ job, progress }: DeliveryRun, identifier: Ticket, result: PositionResult): RunChange {
  if (!('positions' in job.instruction)) return {};
  return {
    progress: { results: { ...progress.results, [identifier]: { ...result, ...progress.results?.[identifier] } } },
  };
}
