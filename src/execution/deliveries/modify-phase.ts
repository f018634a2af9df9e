import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { capitalized } from '../../wording/for-person.js';
import { attachRules, type LanePlans } from '../exit-plans/attachment.js';
import { ExitPlanStore } from '../exit-plans/exit-plan-store.js';
import type { ModifyInstruction } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import { isVerdict, verdict, type DeliveryReason } from '../instructions/reasons.js';
import { scopeOf } from '../instructions/scope.js';
import { laterMarks, overlap, withMarkOf } from '../lanes/marks.js';
import { isOpen, type Lane, type Mark, type Ownership } from '../lanes/ownership.js';
import type { PlanContext } from '../planning/context.js';
import { isModifiedBy, isStoppedOut, planModify, type Modification } from '../planning/modify-plan.js';
import { describeStopRules } from '../planning/stop-rules.js';
import { setbackOf } from '../steps/setback.js';
import { applyChanges, type DeliveryRun, type RunChange } from './delivery-run.js';
import { LaneFinder, keepReading } from './lane-finder.js';
import type { PhaseHandler } from './phase-handler.js';
import type { PhaseDecision } from './transitions.js';

const PASSING: readonly DeliveryReason[] = ['market_closed', 'frozen', 'no_price', 'not_sent', 'unresolved'];

const UNKNOWN = verdict('unresolved', "The order may or may not have changed. The broker's records will settle it.");
const UNSETTLED = verdict('unresolved', 'An earlier entry of the lane is not settled. The change waits for it.');
const ALREADY_THERE = verdict('already_there', 'The levels are as asked already.');

/** Changes levels, exit plans and pending orders. It may be tightening a stop, so it outlasts passing trouble. */
@Injectable()
export class ModifyPhase implements PhaseHandler<'modify'> {
  constructor(
    private readonly finder: LaneFinder,
    private readonly exitPlans: ExitPlanStore,
  ) {}

  prepare({ job, ownership }: DeliveryRun): RunChange[] {
    const { instruction } = job;
    if (instruction.action !== 'modify' || laterChange(ownership, job, instruction)) return [];
    return [{ ownership: withMarkOf(ownership, job, { kind: 'modify', side: instruction.side ?? null }) }];
  }

  async decide(run: DeliveryRun): Promise<PhaseDecision<'modify'>> {
    const { account, job, progress, wording } = run;
    const { instruction } = job;
    if (instruction.action !== 'modify') return { event: 'finished' };
    if (progress.steps.length > 0) return { event: 'step_unknown', why: UNKNOWN };
    const later = laterChange(run.ownership, job, instruction);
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
      const context = await readContext(run, live.lane).catch((error: unknown) => {
        // A symbol that cannot be read must not hold back what has been planned for the others.
        if (!(error instanceof TerminalFailure && hasSteps())) throw error;
      });
      if (!context) break;
      const facts = { job, instruction, context, exitPlans, delivery: run.delivery.id };
      if (isStoppedOut(live, facts)) {
        if (hasSteps()) break;
        changes.push({ note: 'The price has reached the stop, so the position is closed now.' });
        return { event: 'stop_reached', changes };
      }
      const on = { accountId: account.id, lane: live.lane, netting, stored: exitPlans };
      changes.push(...changesFor(applyChanges(run, changes), planModify(live, facts), on));
    }
    if (hasSteps()) return { event: 'steps_planned', changes };
    if (lanes.some(({ unresolved }) => unresolved.some((holding) => isModifiedBy(holding, job, instruction)))) {
      return { event: 'unsettled', why: UNSETTLED, changes };
    }
    return this.conclude(run, found, changes);
  }

  onStepEnded({ progress }: DeliveryRun, request: StoredRequest): PhaseDecision<'modify'> {
    const { intent } = request;
    const problem = SUCCEEDED.includes(request.stage) ? undefined : setbackOf(request);
    if (problem && PASSING.includes(problem.reason)) return { event: 'step_failed', why: problem };
    const subject = intent.kind === 'levels' ? [intent.identifier] : intent.kind === 'modify' ? [intent.order] : [];
    const dealtWith = [...progress.dealtWith, ...subject];
    return {
      event: 'step_ended',
      changes: [{ progress: { dealtWith, ...(problem ? { problem } : { acted: true }) } }],
    };
  }

  private async conclude(run: DeliveryRun, found: Lane[], changes: RunChange[]): Promise<PhaseDecision<'modify'>> {
    const changed = applyChanges(run, changes);
    const { problem, acted, dealtWith } = changed.progress;
    if (problem || acted) return { event: 'finished', changes };
    const why = dealtWith.length > 0 ? ALREADY_THERE : await this.finder.whyNothing(changed, found);
    return { event: 'finished', why, changes };
  }
}

function laterChange(ownership: Ownership, job: DeliveryJob, instruction: ModifyInstruction): Mark | undefined {
  return laterMarks(ownership, job, scopeOf(instruction)).find(
    ({ kind, side }) => kind === 'modify' && overlap(side, instruction.side ?? null),
  );
}

async function readContext({ terminal, wording }: DeliveryRun, { symbol, pipSize }: Lane): Promise<PlanContext> {
  const [spec, quote] = await Promise.all([terminal.call('symbol', { symbol }), terminal.call('tick', { symbol })]);
  return { instrument: { spec, pipSize }, quote, clock: terminal.clock, nowMs: Clock.nowMs(), wording };
}

function changesFor({ job, progress }: DeliveryRun, modifications: Modification[], on: LanePlans): RunChange[] {
  const changes: RunChange[] = [];
  const dealtWith = [...progress.dealtWith];
  for (const { subject, holdings, outcome } of modifications) {
    if (dealtWith.includes(subject)) continue;
    if (isVerdict(outcome)) {
      changes.push({ progress: { problem: outcome } });
      dealtWith.push(subject);
      continue;
    }
    const { rules, step } = outcome;
    if ([rules.trailing, rules.breakEven, rules.closeAtMs].some((rule) => rule !== undefined) || rules.ladder) {
      const note = `${job.dry ? 'Would change' : 'Changed'} the managed stops of ${subject}.`;
      changes.push({ note, progress: { acted: true } }, ...describeStopRules(rules).map((note) => ({ note })));
    }
    changes.push({ exitPlans: attachRules(rules, holdings, on), step });
    if (!step) dealtWith.push(subject);
  }
  return [...changes, { progress: { dealtWith } }];
}
