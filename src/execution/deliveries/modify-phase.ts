import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { capitalized } from '../../wording/for-person.js';
import { ExitPlanStore } from '../exit-plans/exit-plan-store.js';
import type { ModifyInstruction } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import { isVerdict, verdict, type DeliveryReason, type Verdict } from '../instructions/reasons.js';
import { scopeOfJob } from '../instructions/scope.js';
import { laterMarks, overlap, withMarkOf } from '../lanes/marks.js';
import { isOpen, type Lane, type Mark, type Ownership } from '../lanes/ownership.js';
import { isModifiedBy, isStoppedOut, planModify } from '../planning/modify-plan.js';
import { setbackOf, withoutCallToRetry } from '../steps/setback.js';
import { withLeaderLevels } from './copy-changes.js';
import { applyChanges, type DeliveryRun, type RunChange } from './delivery-run.js';
import { LaneFinder, keepReading } from './lane-finder.js';
import { changesFor, withResult } from './modify-changes.js';
import { ModifyReader } from './modify-reader.js';
import type { PhaseHandler } from './phase-handler.js';
import type { PhaseDecision } from './transitions.js';

const PASSING: readonly DeliveryReason[] = ['market_closed', 'frozen', 'no_price', 'not_sent', 'unresolved'];
/** For a change of named positions. Its caller is waiting, and that caller's next change must not wait behind it. */
const MAX_RETRIES = 2;

const UNKNOWN = verdict('unresolved', "The order may or may not have changed. The broker's records will settle it.");
const UNSETTLED = verdict('unresolved', 'An earlier entry of the lane is not settled. The change waits for it.');
const ALREADY_THERE = verdict('already_there', 'The levels are as asked already.');

/** Changes levels, exit plans and pending orders. It may be tightening a stop, so it outlasts passing trouble. */
@Injectable()
export class ModifyPhase implements PhaseHandler<'modify'> {
  constructor(
    private readonly finder: LaneFinder,
    private readonly reader: ModifyReader,
    private readonly exitPlans: ExitPlanStore,
  ) {}

  prepare({ job, ownership }: DeliveryRun): RunChange[] {
    const { instruction } = job;
    if (instruction.action !== 'modify' || instruction.positions || laterChange(ownership, job, instruction)) return [];
    return [{ ownership: withMarkOf(ownership, job, { kind: 'modify', side: instruction.side ?? null }) }];
  }

  async decide(run: DeliveryRun): Promise<PhaseDecision<'modify'>> {
    const { account, job, progress, wording } = run;
    if (job.instruction.action !== 'modify') return { event: 'finished' };
    if (progress.steps.length > 0) return { event: 'step_unknown', why: UNKNOWN };
    const instruction = withLeaderLevels(run, job.instruction);
    if (isVerdict(instruction)) return { event: 'finished', why: instruction };
    const later = instruction.positions ? undefined : laterChange(run.ownership, job, instruction);
    if (later) {
      const text = `${capitalized(wording.instruction)} ${later.firing.id}, a later change, arrived first.`;
      return { event: 'finished', why: verdict('out_of_order', text) };
    }

    const found = await this.finder.lanesOf(run);
    const open = found.filter(isOpen);
    if (open.length === 0) return this.conclude(run, found, []);
    const [{ lanes, netting }, exitPlans] = await Promise.all([
      this.finder.read(run, open),
      this.exitPlans.onAccount(account.id),
    ]);

    const changes: RunChange[] = [keepReading(run, lanes)];
    const hasSteps = () => !job.dry && changes.some(({ step }) => step);
    for (const live of lanes.filter(({ positions, orders }) => positions.length + orders.length > 0)) {
      const facts = await this.reader.factsFor(run, instruction, live, exitPlans).catch((error: unknown) => {
        if (!(error instanceof TerminalFailure)) throw error;
        if (instruction.positions && error.code === 'no_price')
          return verdict('no_price', withoutCallToRetry(error.message));
        // A symbol that cannot be read must not hold back what has been planned for the others.
        if (hasSteps()) return undefined;
        throw error;
      });
      if (!facts) break;
      if ('context' in facts && isStoppedOut(live, facts)) {
        if (hasSteps()) break;
        changes.push({ note: 'The price has reached the stop, so the position is closed now.' });
        return { event: 'stop_reached', changes };
      }
      const { pipSize } = 'context' in facts ? facts.context.instrument : live.lane;
      const on = { accountId: account.id, lane: { ...live.lane, pipSize }, netting, stored: exitPlans };
      const modifications =
        'context' in facts
          ? planModify(live, facts)
          : live.positions.map((owned) => ({ ...owned, subject: owned.position.identifier, outcome: facts }));
      changes.push(...changesFor(applyChanges(run, changes), modifications, on, Clock.now()));
    }
    if (hasSteps()) return { event: 'steps_planned', changes };
    const isAwaited = lanes.some(({ unresolved }) => unresolved.some((held) => isModifiedBy(held, job, instruction)));
    return isAwaited ? { event: 'unsettled', why: UNSETTLED, changes } : this.conclude(run, found, changes);
  }

  onStepEnded(run: DeliveryRun, request: StoredRequest): PhaseDecision<'modify'> {
    const { intent } = request;
    const problem = SUCCEEDED.includes(request.stage) ? undefined : setbackOf(request);
    if (problem && isWorthRetrying(run, problem)) return { event: 'step_failed', why: problem };
    const subject = intent.kind === 'levels' ? [intent.identifier] : intent.kind === 'modify' ? [intent.order] : [];
    const dealtWith = [...run.progress.dealtWith, ...subject];
    const changes: RunChange[] = [{ progress: { dealtWith, ...(problem ? { problem } : { acted: true }) } }];
    if (intent.kind === 'levels')
      changes.push(
        withResult(run, intent.identifier, problem ? { problem } : { set: { sl: intent.sl, tp: intent.tp } }),
      );
    return { event: 'step_ended', changes };
  }

  private async conclude(run: DeliveryRun, found: Lane[], changes: RunChange[]): Promise<PhaseDecision<'modify'>> {
    const changed = applyChanges(run, changes);
    const { problem, acted, dealtWith } = changed.progress;
    if (problem || acted) return { event: 'finished', changes };
    const why = dealtWith.length > 0 ? ALREADY_THERE : await this.finder.whyNothing(changed, found);
    return { event: 'finished', why, changes };
  }
}

function isWorthRetrying({ job: { instruction }, progress }: DeliveryRun, { reason }: Verdict): boolean {
  if (!PASSING.includes(reason)) return false;
  return !('positions' in instruction) || (reason !== 'market_closed' && progress.setbacks < MAX_RETRIES);
}

function laterChange(ownership: Ownership, job: DeliveryJob, instruction: ModifyInstruction): Mark | undefined {
  return laterMarks(ownership, job, scopeOfJob(job)).find(
    ({ kind, side }) => kind === 'modify' && overlap(side, instruction.side ?? null),
  );
}
