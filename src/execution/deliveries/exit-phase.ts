import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { filledLots } from '../../orders/requests/outcome.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED } from '../../orders/requests/stages.js';
import { withhold } from '../../orders/requests/transition.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { sum, type VolumeRules } from '../../trading/grid.js';
import { SIDES } from '../../trading/vocabulary.js';
import { mayEnter } from '../instructions/instruction.js';
import { reachesWholeAccount, type DeliveryJob } from '../instructions/job.js';
import { verdict } from '../instructions/reasons.js';
import { requestsOfUnplaced, type LaneReading } from '../lanes/lane-reader.js';
import { withMarkOf } from '../lanes/marks.js';
import { nettedOffFor, supersededBy, withoutNettedOff } from '../lanes/netted-off.js';
import { quantityLeft, totalOf } from '../lanes/order-totals.js';
import { isOpen, withHoldings, type Holding, type Lane, type NettedOff, type Ownership } from '../lanes/ownership.js';
import { concerns, exitGoalOf, groupOf, planExit, type ExitGoal, type ExitRound } from '../planning/exit-round.js';
import { setbackOf } from '../steps/setback.js';
import { countOrder, followStrategy, noteOnDisagreement, reopen } from './after-exit.js';
import { copyExitGoal, followLeader, recordStatement, whyNoEntry } from './copy-changes.js';
import { applyChanges, type DeliveryRun, type RunChange } from './delivery-run.js';
import { LaneFinder, keepReading } from './lane-finder.js';
import type { PhaseHandler } from './phase-handler.js';
import type { Progress, StoredStep } from './progress.js';
import type { PhaseDecision } from './transitions.js';

const MAX_EXITS_REVIVED = 20;

const AWAITING = {
  entry: verdict('unresolved', 'An earlier entry of the lane is not settled. The exit waits to see what it opened.'),
  exit: verdict('unresolved', 'A close or cancel has yet to be settled, or to show in the terminal.'),
};
const UNDONE = verdict('stops_not_set', 'The stop loss could not be set, so the position was closed again.');

/** Closes and cancels until nothing is left, however long that takes. */
@Injectable()
export class ExitPhase implements PhaseHandler<'exit'> {
  constructor(
    private readonly finder: LaneFinder,
    private readonly store: RequestStore,
  ) {}

  /** Records the exit on its lanes first, so that older entries that still wait are refused even while the terminal is away. */
  prepare(run: DeliveryRun): RunChange[] {
    const { job, progress, ownership } = run;
    if (progress.undoing) return [];
    if (job.instruction.action === 'copy') return recordStatement(run, job.instruction);
    return [{ ownership: withExitMarks(ownership, job) }];
  }

  async decide(run: DeliveryRun): Promise<PhaseDecision<'exit'>> {
    const { job, progress, delivery } = run;
    const found = await this.finder.lanesOf(run);
    const open = found.filter(isOpen);
    if (!job.dry) await this.voidWaitingEntries(run, goalOf(run), open);
    const reading = open.length > 0 ? await this.finder.read(run, open) : undefined;
    const following = progress.undoing ? [] : followLeader(run, reading?.lanes ?? []);
    const followed = applyChanges(run, following);
    const goal = goalOf(followed);
    const round: ExitRound = reading ? await this.plan(run, goal, reading) : { steps: [], dormant: [] };
    const kept = keepReading(followed, reading?.lanes ?? []);
    const { ownership = followed.ownership } = kept;
    const changes: RunChange[] = [
      ...following,
      { ...kept, note: noteOnDisagreement(run, reading?.lanes ?? []) },
      { progress: { steps: progress.steps.filter((earlier) => !isTakenOver(earlier, round)) } },
      ...round.steps.map((step) => ({ step })),
    ];
    if (round.steps.length > 0 && !job.dry) return { event: 'steps_planned', changes };
    if (progress.steps.length > 0) return { event: 'step_unknown', why: AWAITING.exit, changes };
    if (round.awaiting) return { event: 'unsettled', why: AWAITING[round.awaiting], changes };

    const mayShowUp = goal.portion ? [] : round.dormant.map(({ key }) => key);
    const toCloseThen = (holding: Holding) => ({
      ...holding,
      closedBy: [...new Set([...(holding.closedBy ?? []), delivery.id])].slice(-MAX_EXITS_REVIVED),
    });
    changes.push({ ownership: withHoldings(ownership, mayShowUp, toCloseThen) });
    const conclusion = await this.conclude(applyChanges(run, changes), found, round);
    return { ...conclusion, changes: [...changes, ...(conclusion.changes ?? [])] };
  }

  onStepEnded({ progress }: DeliveryRun, request: StoredRequest): PhaseDecision<'exit'> {
    const { intent } = request;
    if (!SUCCEEDED.includes(request.stage)) return { event: 'step_failed', why: setbackOf(request) };
    const done: Partial<Progress> = { acted: true, setbacks: 0 };
    if (intent.kind === 'cancel') done.dealtWith = [...progress.dealtWith, intent.order];
    if (intent.kind === 'close') {
      const group = groupOf(intent.symbol, intent.side);
      done.closedLots = {
        ...progress.closedLots,
        [group]: sum([progress.closedLots[group] ?? 0, filledLots(request)]),
      };
    }
    return { event: 'step_ended', changes: [{ progress: done }] };
  }

  private async plan(run: DeliveryRun, goal: ExitGoal, { lanes, closing, unclear }: LaneReading): Promise<ExitRound> {
    const { job, progress } = run;

    const rules = new Map<string, VolumeRules>();
    for (const { lane, positions } of lanes) {
      if (positions.length === 0 || rules.has(lane.symbol)) continue;
      // A symbol that cannot be read must not keep its position open: that then goes in one order.
      await run.terminal.call('symbol', { symbol: lane.symbol }).then(
        (spec) => rules.set(lane.symbol, spec),
        (error: unknown) => {
          if (!(error instanceof TerminalFailure)) throw error;
        },
      );
    }
    // Its own closes of unknown outcome are not in `closedLots` yet, so they count as outstanding even if `closing` lacks them.
    const own = progress.steps.flatMap(({ intent }) => (intent.kind === 'close' ? intent.identifier : []));
    const outstanding = { closing: new Set([...closing, ...own]), unclear, cancelling: new Set(progress.dealtWith) };
    const senderKeeps = quantityLeft(totalOf(run.ownership, job.owner.id, job.instruction), job.instruction);
    return planExit({ job, goal, lanes, rules, closedLots: progress.closedLots, senderKeeps, ...outstanding });
  }

  private async voidWaitingEntries({ account, job }: DeliveryRun, goal: ExitGoal, lanes: Lane[]): Promise<void> {
    const concerned = lanes.flatMap(({ holdings }) => holdings).filter((holding) => concerns(holding, { goal, job }));
    for (const request of (await requestsOfUnplaced(this.store, account, concerned)).values()) {
      if (request.stage === 'queued') await this.store.advance(request, withhold('voided'));
    }
  }

  /** Nothing is left to close. The delivery ends, or goes on to what it opens. */
  private async conclude(run: DeliveryRun, lanes: Lane[], { refusal }: ExitRound): Promise<PhaseDecision<'exit'>> {
    const { job, progress } = run;
    // It leaves nothing behind, so it counts as failed rather than as partly done.
    if (progress.undoing) return { event: 'finished', why: UNDONE, changes: [{ progress: { acted: false } }] };
    if (job.instruction.action === 'copy') {
      const why = whyNoEntry(run, job.instruction);
      return why ? { event: 'finished', why } : { event: 'ready_to_enter' };
    }

    const ownership = withoutNettedOff(run.ownership, supersededBy(run.ownership, job));
    const changes: RunChange[] = [{ ownership }];
    const nettedOff = progress.revived || reachesWholeAccount(job) ? [] : nettedOffFor(ownership, job);
    if (nettedOff.length > 0) {
      const nettedLots = await this.lotsNettedOff(run, nettedOff);
      if (nettedLots === undefined) return { event: 'unsettled', why: AWAITING.entry, changes };
      changes.push({ ownership: withoutNettedOff(ownership, nettedOff) });
      const reopening = reopen(run, nettedOff, nettedLots);
      if (reopening) return { event: 'ready_to_enter', changes: [...changes, reopening] };
    }
    if (!progress.revived) changes.push(countOrder(applyChanges(run, changes), lanes));
    const { reduced, ...followed } = followStrategy(applyChanges(run, changes), lanes);
    changes.push(followed);
    if (mayEnter(job.instruction) && !reduced && !progress.revived) return { event: 'ready_to_enter', changes };
    const why = refusal ?? (progress.acted ? undefined : await this.finder.whyNothing(run, lanes));
    return { event: 'finished', why, changes };
  }

  /** What these entries closed of the old position. Undefined while one of them may yet fill in time. */
  private async lotsNettedOff({ account }: DeliveryRun, entries: readonly NettedOff[]): Promise<number | undefined> {
    const keys = entries.map(({ key }) => key);
    const requests = await this.store.findByKeys(account.id, keys);
    const lots: number[] = [];
    for (const { key, job, oldLots } of entries) {
      const request = requests.find(({ idempotencyKey }) => idempotencyKey === key);
      const isSettled = request !== undefined && !UNRESOLVED.includes(request.stage);
      if (!isSettled && Clock.nowMs() <= job.enterByMs) return undefined;
      if (request) lots.push(Math.min(filledLots(request), oldLots));
    }
    return sum(lots);
  }
}

function goalOf(run: DeliveryRun): ExitGoal {
  const { job, progress } = run;
  if (progress.undoing) return { close: SIDES, cancel: [], identifier: progress.undoing };
  return job.instruction.action === 'copy' ? copyExitGoal(run) : exitGoalOf(job.instruction);
}

/** A close of the whole position takes over from an unknown one, whose outcome then no longer matters to the exit. */
function isTakenOver({ intent }: StoredStep, { steps }: ExitRound): boolean {
  return (
    intent.kind === 'close' && steps.some((step) => step.closesAll && step.position?.identifier === intent.identifier)
  );
}

/** A partial exit voids too: an entry that went after it would leave more open than the two instructions asked for. */
function withExitMarks(ownership: Ownership, job: DeliveryJob): Ownership {
  const { instruction } = job;
  const { close, cancel, cancelType, portion } = exitGoalOf(instruction);
  const reduces = instruction.action === 'strategy' && !mayEnter(instruction);
  const isPartial = portion && (portion.kind === 'lots' || portion.value < 100);
  let marked = ownership;
  for (const side of reduces ? SIDES : close)
    marked = withMarkOf(marked, job, { kind: 'close', side, ...(isPartial && { partial: true }) });
  for (const side of cancel)
    marked = withMarkOf(marked, job, { kind: 'cancel', side, ...(cancelType && { orderType: cancelType }) });
  return marked;
}
