import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { fillPrice, filledLots, retcodeOf } from '../../orders/requests/outcome.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { hasRules } from '../../trading/exit-rules.js';
import { RETCODE } from '../../trading/retcodes.js';
import { attachRules, planFollowedBy } from '../exit-plans/attachment.js';
import { ExitPlanStore } from '../exit-plans/exit-plan-store.js';
import { firedAfter, type Firing } from '../instructions/firing.js';
import { hasEntry, type DeliverableEntry } from '../instructions/instruction.js';
import { OwnerRegistry } from '../instructions/owner-registry.js';
import { isCredential } from '../instructions/owner.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import { withMarkOf } from '../lanes/marks.js';
import { withNettedOff } from '../lanes/netted-off.js';
import { withAdd } from '../lanes/order-totals.js';
import { isSameLane, withHoldings, withLane, type Holding, type Ownership } from '../lanes/ownership.js';
import {
  exitRulesOf,
  pendingEntryOf,
  refuseOfUnknownAge,
  refusePastClosingTime,
  refuseUnreadable,
  refuseWhenLate,
  refuseWhenOvertaken,
  rulesOnOrder,
  sideOfEntry,
} from '../planning/entry-plan.js';
import { memoryAfter, type NextMemory } from '../planning/entry-room.js';
import { loosensPlan } from '../planning/plan-change.js';
import { isPassingRefusal, setbackOf } from '../steps/setback.js';
import { stepKey } from '../steps/step-key.js';
import { refuseUnfollowed, settleCopy } from './copy-changes.js';
import { applyChanges, type DeliveryRun, type RunChange } from './delivery-run.js';
import { DryEntryCheck } from './dry-entry-check.js';
import { EntryPlanner } from './entry-planner.js';
import { asFilled } from './opened.js';
import type { PhaseHandler } from './phase-handler.js';
import type { PlannedEntry } from './planned-entry.js';
import type { EntryProgress } from './progress.js';
import { protectIfItShows } from './protect-phase.js';
import type { PhaseDecision } from './transitions.js';

const MAX_RETRIES = 2;
/** An entry that has waited this long checks that its owner, such as its hook, still allows it. */
const ASK_OWNER_AFTER_MS = 1000;

const UNKNOWN = verdict('unresolved', "The entry may or may not have executed. The broker's records will settle it.");
const KILLED = verdict('kill_switch_engaged', "The account's kill switch is engaged, so nothing can be opened.");
const HELD = verdict('entries_held', 'The database was restored, so nothing is opened until `fillgate resume`.');
const STOPPED = verdict('account_not_connected', 'The account is stopped. Start it with start_account.');
const LOOSENS_PLAN = verdict(
  'limit_exceeded',
  'It would loosen the plan of the netted position that it adds to, which a key or app with a budget may not do.',
);

/** Opens at most one position or order, and only in time. */
@Injectable()
export class EntryPhase implements PhaseHandler<'entry'> {
  constructor(
    private readonly planner: EntryPlanner,
    private readonly dryCheck: DryEntryCheck,
    private readonly exitPlans: ExitPlanStore,
    private readonly owners: OwnerRegistry,
  ) {}

  /** Counts an add toward the sending strategy's position, once. The strategy holds it even if the entry is refused here. */
  prepare({ job, progress, ownership }: DeliveryRun): RunChange[] {
    if (progress.counted || progress.reopening) return [];
    return [{ ownership: withAdd(ownership, job.owner.id, job.instruction), progress: { counted: true } }];
  }

  async decide(run: DeliveryRun): Promise<PhaseDecision<'entry'>> {
    const { job, account, progress, wording } = run;
    const { instruction } = job;
    if (progress.steps.length > 0) return { event: 'step_unknown', why: UNKNOWN };
    if (!hasEntry(instruction)) return { event: 'finished' };
    const side = sideOfEntry(instruction);

    const refusal =
      job.barred ??
      refuseUnreadable(instruction) ??
      refuseUnfollowed(run) ??
      refuseWhenOvertaken(job, run.ownership, { side, orderType: pendingEntryOf(instruction)?.type }, wording) ??
      refuseWhenLate(job, Clock.nowMs()) ??
      refusePastClosingTime(instruction, Clock.nowMs()) ??
      refuseOfUnknownAge(job, Clock.nowMs()) ??
      refuseOnAccount(account);
    if (refusal) return { event: 'finished', why: refusal };
    if (run.blocked) return { event: 'blocked' };
    if (await this.wasCalledOff(run)) return { event: 'finished', why: verdict('target_disabled', wording.calledOff) };

    const { outcome, ownership: read = run.ownership, notes = [] } = await this.planner.plan(run, instruction, side);
    const changes: RunChange[] = [{ ownership: read }, ...notes.map((note) => ({ note }))];
    if (isVerdict(outcome))
      return { event: outcome.reason === 'unresolved' ? 'unsettled' : 'finished', why: outcome, changes };

    if ('closesFirst' in outcome)
      return { event: 'closes_first', changes: [...changes, { progress: { copy: outcome.closesFirst } }] };

    // A copy needs no mark, since its lane's shares say which instruction is the latest.
    const marked = instruction.action === 'copy' ? read : withMarkOf(read, job, { kind: 'entry', side });
    const ownership = adopt(marked, outcome.adopted, job.firing);
    if ('verdict' in outcome) {
      changes.push({ ownership: remember(ownership, outcome.lane, outcome.memory, 0) });
      return { event: 'finished', why: outcome.verdict, changes };
    }
    if (await this.loosensForbiddenPlan(run, outcome)) return { event: 'finished', why: LOOSENS_PLAN, changes };
    changes.push(open(run, ownership, instruction, outcome));
    if (!job.dry) return { event: 'steps_planned', changes };
    const { why, changes: findings = [] } = await this.dryCheck.judge(applyChanges(run, changes), outcome);
    return {
      event: 'finished',
      why,
      changes: [...changes, ...findings, ...(why ? [{ progress: { acted: false } }] : [])],
    };
  }

  onStepEnded(run: DeliveryRun, request: StoredRequest): PhaseDecision<'entry'> {
    const settled = settleCopy(run, SUCCEEDED.includes(request.stage) ? filledLots(request) : 0);
    const { changes = [], ...decision } = this.afterStep(applyChanges(run, [settled]), request);
    return { ...decision, changes: [settled, ...changes] };
  }

  private afterStep(run: DeliveryRun, request: StoredRequest): PhaseDecision<'entry'> {
    const { entry, setbacks, bare } = run.progress;
    if (!entry) return { event: 'step_ended' };
    if (SUCCEEDED.includes(request.stage)) return { event: 'filled', changes: afterFill(run, entry, request) };
    const why = setbackOf(request);
    if (isPassingRefusal(request) && setbacks < MAX_RETRIES) return { event: 'step_failed', why };
    if (retcodeOf(request) === RETCODE.INVALID_STOPS && entry.mayGoBare && !bare) {
      const note =
        'The levels are valid, so this broker takes none on an opening order. They will be set after the fill.';
      return { event: 'step_ended', changes: [{ note, progress: { bare: true } }] };
    }
    return { event: 'finished', why, changes: request.stage === 'presumed' ? protectIfItShows(run, entry) : [] };
  }

  private async wasCalledOff({ job, account, progress }: DeliveryRun): Promise<boolean> {
    if (job.dry || (!progress.reopening && !hasElapsed(job.firing.receivedMs, ASK_OWNER_AFTER_MS))) return false;
    return !(await this.owners.statusOf(job.owner, account.id))?.mayEnter;
  }

  /** An add lays its rules over those of the netted position, which must be no way round a budget. */
  private async loosensForbiddenPlan({ job, account }: DeliveryRun, { addsTo, lane, opened }: PlannedEntry) {
    if (!addsTo || !(job.tightensOnly ?? job.approvedLots) || !hasRules(opened.rules)) return false;
    const held = planFollowedBy(
      { position: addsTo, holdings: lane.holdings },
      await this.exitPlans.onAccount(account.id),
    );
    return held !== undefined && loosensPlan(held.rules, opened.rules);
  }
}

function refuseOnAccount({ killSince, heldSince, desired }: Account): Verdict | undefined {
  if (killSince) return KILLED;
  if (heldSince) return HELD;
  return desired === 'stopped' ? STOPPED : undefined;
}

/** The holding and its exit plan are stored with the step, before it is sent, so no crash leaves a fill without them. */
function open(run: DeliveryRun, before: Ownership, instruction: DeliverableEntry, planned: PlannedEntry): RunChange {
  const { account, delivery, job, progress } = run;
  const { side, step, placement, memory, earlierLevels, mayGoBare, lots, against, netting } = planned;
  const { prices } = placement;
  const key = stepKey(delivery.id, progress.stepCount + 1);
  const orderType = pendingEntryOf(instruction)?.type;
  const holding: Holding = {
    key,
    side,
    lots,
    firing: job.firing,
    madeAtMs: Clock.nowMs(),
    pending: orderType !== undefined,
    ...(orderType && { orderType }),
  };
  // Not the holdings of the planned lane, since some have been adopted after it was read.
  const earlier = before.lanes.find((known) => isSameLane(known, planned.lane))?.holdings ?? [];
  const lane = { ...planned.lane, holdings: [...earlier, holding] };
  const ownership = withLane(before, lane);
  const { owner, tag, symbol, chartNames, pipSize } = lane;
  const entry: EntryProgress = {
    key,
    lane: { owner, tag, symbol, chartNames, pipSize },
    side,
    prices,
    countedFrom: placement.entry,
    earlierLevels,
    ...(progress.bare && earlierLevels && { addedTo: earlier }),
    mayGoBare,
    strategy: memory,
    copy: planned.copy,
  };
  const asked = exitRulesOf(placement.protection, prices, delivery.id);
  const order = { key, side, entry: placement.entry };
  const rules = holding.pending ? rulesOnOrder(asked, placement.protection, order, planned.instrument) : asked;
  return {
    step,
    progress: { entry, problem: planned.skipped, ...(isCredential(job.owner) && { opened: planned.opened }) },
    ownership:
      against && !progress.reopening
        ? withNettedOff(ownership, { job, key, side, ...against }, Clock.nowMs())
        : ownership,
    exitPlans: attachRules(rules, [holding], { accountId: account.id, lane, netting, stored: [] }),
  };
}

function afterFill(
  { job, ownership, progress, wording }: DeliveryRun,
  entry: EntryProgress,
  request: StoredRequest,
): RunChange[] {
  const lots = filledLots(request);
  const asked = 'volume' in request.intent ? request.intent.volume : lots;
  const changes: RunChange[] = [
    { progress: { acted: true, entry: { ...entry, filledAt: fillPrice(request), filledMs: Clock.nowMs() } } },
    ...asFilled(progress, request),
  ];
  if (lots < asked) {
    const problem = verdict('partial_fill', `Only ${lots} of ${asked} lots were filled. The rest is not sent.`);
    changes.push({ progress: { problem } });
  }
  // If the strategy has moved on while this was unknown, what it said last stands.
  if (refuseWhenOvertaken(job, ownership, { side: entry.side }, wording)) return changes;
  return [...changes, { ownership: remember(ownership, entry.lane, entry.strategy, lots) }];
}

/** An instruction that states the position takes the lane's holdings as its own, so that an older exit leaves them open. */
function adopt(ownership: Ownership, keys: readonly string[], firing: Firing): Ownership {
  return withHoldings(ownership, keys, (held) => (firedAfter(firing, held.firing) ? { ...held, firing } : held));
}

/** Stores the strategy's position. The lane may be gone, if it was stopped out before the delivery saw the fill. */
function remember(
  ownership: Ownership,
  named: EntryProgress['lane'],
  next: NextMemory | undefined,
  filled: number,
): Ownership {
  const strategy = next && memoryAfter(next, filled);
  const lane = ownership.lanes.find((known) => isSameLane(known, named)) ?? { ...named, holdings: [] };
  return strategy ? withLane(ownership, { ...lane, strategy }) : ownership;
}
