import { Injectable } from '@nestjs/common';
import Big from 'big.js';
import { Clock } from '../../clock/clock.js';
import { filledLots } from '../../orders/requests/outcome.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED } from '../../orders/requests/stages.js';
import { withhold } from '../../orders/requests/transition.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { sum, type VolumeRules } from '../../trading/grid.js';
import type { Ticket } from '../../trading/records.js';
import { SIDES, opposite, type Side } from '../../trading/vocabulary.js';
import { isOpen, isSameLane, withHoldings, withLane, type Lane, type NettedOff } from '../lanes/lanes.js';
import { firedAfter } from '../instructions/firing.js';
import { laterMarks } from '../lanes/marks.js';
import { lotsToReopen, nettedOffFor, supersededBy, withoutNettedOff } from '../lanes/netted-off.js';
import { addOrder, quantityLeft, totalOf } from '../lanes/order-totals.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { scopeOf } from '../instructions/scope.js';
import { mayEnter } from '../instructions/instruction.js';
import { concerns, exitGoalOf, groupOf, planExit, type ExitGoal, type ExitPlan } from '../planning/exit-plan.js';
import { verdict } from '../planning/reasons.js';
import { setbackOf } from '../planning/setback.js';
import { heldSides } from '../planning/standing.js';
import { disagreement, fillOf } from '../planning/strategy.js';
import { LaneFinder } from './lane-finder.js';
import type { Part } from './phase-handler.js';
import type { Turn } from './delivery-run.js';

const MAX_EXITS_REVIVED = 20;

const AWAITING = {
  entry: verdict('unresolved', 'An earlier entry of the lane is not settled. The exit waits to see what it opened.'),
  exit: verdict('unresolved', 'A close or cancel has yet to be settled, or to show in the terminal.'),
};
const UNDONE = verdict('stops_not_set', 'The stop loss could not be set, so the position was closed again.');

/** Closes and cancels until nothing is left, however long that takes. */
@Injectable()
export class ExitPart implements Part {
  constructor(
    private readonly finder: LaneFinder,
    private readonly store: RequestStore,
  ) {}

  absorb(turn: Turn, request: StoredRequest): void {
    const { progress } = turn;
    const { intent } = request;
    if (!SUCCEEDED.includes(request.stage)) return turn.backOff(setbackOf(request), 'lane');
    progress.acted = true;
    progress.setbacks = 0;
    if (intent.kind === 'cancel') progress.dealtWith.push(intent.order);
    if (intent.kind !== 'close') return;
    const group = groupOf(intent.symbol, intent.side);
    progress.closedLots[group] = sum([progress.closedLots[group] ?? 0, filledLots(request)]);
  }

  async advance(turn: Turn): Promise<Turn> {
    const { job, progress } = turn;
    const goal = progress.undoing
      ? { close: SIDES, cancel: [], identifier: progress.undoing }
      : exitGoalOf(job.message);
    if (!progress.undoing) leaveMarks(turn, goal);

    const lanes = await this.finder.lanesOf(turn);
    const open = lanes.filter(isOpen);
    const plan = open.length > 0 ? await this.plan(turn, goal, open) : { steps: [], dormant: [] };
    if (open.length === 0) noteDisagreement(turn, []);
    for (const step of plan.steps) {
      if (step.closesAll) giveUpClosesOf(turn, step.position?.identifier);
      turn.take(step);
      if (job.dry && step.intent.kind === 'close') turn.wouldClose.set(step.intent.identifier, step.intent.volume);
    }
    if (turn.over) return turn;
    if (progress.steps.length > 0) return turn.wait(AWAITING.exit, 'symbol', 'unknown');
    if (plan.awaiting) return turn.wait(AWAITING[plan.awaiting], 'lane');

    const late = goal.portion ? [] : plan.dormant.map(({ key }) => key);
    turn.book = withHoldings(turn.book, late, (holding) => ({
      ...holding,
      closedBy: [...new Set([...(holding.closedBy ?? []), turn.delivery.id])].slice(-MAX_EXITS_REVIVED),
    }));
    return this.conclude(turn, lanes, plan);
  }

  private async plan(turn: Turn, goal: ExitGoal, open: Lane[]): Promise<ExitPlan> {
    const { job, progress } = turn;
    if (!job.dry) await this.voidWaitingEntries(turn, goal, open);
    const { lanes, closing, unclear } = await this.finder.read(turn, open);
    noteDisagreement(turn, lanes);

    const rules = new Map<string, VolumeRules>();
    for (const { lane, positions } of lanes) {
      if (positions.length === 0 || rules.has(lane.symbol)) continue;
      // A symbol that cannot be read must not keep its position open: that then goes in one order.
      await turn.terminal.call('symbol', { symbol: lane.symbol }).then(
        (spec) => rules.set(lane.symbol, spec),
        (error: unknown) => {
          if (!(error instanceof TerminalFailure)) throw error;
        },
      );
    }
    // Its own unknown closes count even if their claims were lifted a moment ago: they are not in `closedLots` yet.
    const own = progress.steps.flatMap(({ intent }) => (intent.kind === 'close' ? intent.identifier : []));
    const outstanding = { closing: new Set([...closing, ...own]), unclear, cancelling: new Set(progress.dealtWith) };
    const senderKeeps = quantityLeft(totalOf(turn.book, job.hook, job.message), job.message);
    return planExit({ job, goal, lanes, rules, closedLots: progress.closedLots, senderKeeps, ...outstanding });
  }

  private async voidWaitingEntries({ account, job }: Turn, goal: ExitGoal, lanes: Lane[]): Promise<void> {
    const unplaced = lanes
      .flatMap(({ holdings }) => holdings)
      .filter((holding) => holding.order === undefined && concerns(holding, { goal, job }));
    const keys = unplaced.map(({ key }) => key);
    for (const request of await this.store.findByKeys(account.id, keys)) {
      if (request.stage === 'queued') await this.store.advance(request, withhold('voided'));
    }
  }

  private async conclude(turn: Turn, lanes: Lane[], { refusal }: ExitPlan): Promise<Turn> {
    const { job, progress } = turn;
    if (progress.undoing) {
      // It leaves nothing behind, so it counts as failed rather than as partly done.
      progress.acted = false;
      return turn.finish(UNDONE);
    }
    turn.book = withoutNettedOff(turn.book, supersededBy(turn.book, job));
    const nettedOff = progress.revived ? [] : nettedOffFor(turn.book, job);
    if (nettedOff.length > 0) {
      const nettedLots = await this.lotsNettedOff(turn, nettedOff);
      if (nettedLots === undefined) return turn.wait(AWAITING.entry, 'lane');
      if (reopen(turn, nettedOff, nettedLots)) return turn.moveOn('entry');
    }
    if (!progress.revived) countOrder(turn, lanes);
    const reduced = job.message.action === 'strategy' && followStrategy(turn, lanes);
    if (mayEnter(job.message) && !reduced && !progress.revived) return turn.moveOn('entry');
    return turn.finish(refusal ?? (progress.acted ? undefined : await this.finder.whyNothing(turn, lanes)));
  }

  /** What these entries closed of the old position. Undefined while one of them may yet fill in time. */
  private async lotsNettedOff({ account }: Turn, entries: readonly NettedOff[]): Promise<number | undefined> {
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

/** A close of the whole position takes over from an unknown one, whose outcome then no longer matters to the exit. */
function giveUpClosesOf({ progress }: Turn, identifier: Ticket | undefined): void {
  progress.steps = progress.steps.filter(({ intent }) => intent.kind !== 'close' || intent.identifier !== identifier);
}

function noteDisagreement(turn: Turn, lanes: readonly LiveLane[]): void {
  const { message } = turn.job;
  const note =
    message.action === 'strategy' && turn.progress.stepCount === 0 && disagreement(message, heldSides(lanes));
  if (note && !turn.delivery.trace.some(({ text }) => text === note)) turn.note(note);
}

/** A partial exit voids too: an entry that went after it would leave more open than the two alerts asked for. */
function leaveMarks(turn: Turn, { close, cancel, cancelType, portion }: ExitGoal): void {
  const { message } = turn.job;
  const reduces = message.action === 'strategy' && !mayEnter(message);
  const partial = portion && (portion.kind === 'lots' || portion.value < 100) ? true : undefined;
  for (const side of reduces ? SIDES : close) turn.mark('close', side, { partial });
  for (const side of cancel) turn.mark('cancel', side, { orderType: cancelType });
}

function lotsClosedBy({ progress, wouldClose }: Turn): number {
  return sum([...Object.values(progress.closedLots), ...wouldClose.values()]);
}

/** Makes the last entry's alert this delivery's next job, for the lots that they closed in its place. False for none. */
function reopen(turn: Turn, entries: readonly NettedOff[], nettedLots: number): boolean {
  const { message, settings, barred, dry } = turn.job;
  turn.book = withoutNettedOff(turn.book, entries);
  const { job, side } = entries.at(-1) ?? {};
  const { portion } = exitGoalOf(message);
  const value = lotsToReopen(nettedLots, portion, lotsClosedBy(turn), settings.multiplier);
  if (value === 0 || !side || job?.message.action !== 'open') return false;

  turn.note(
    `The ${side} of alert ${job.firing.alert} came first, and went to close the ${opposite(side)} position. It opens ${value} lots now.`,
  );
  turn.progress.reopening = {
    ...job,
    message: { ...job.message, size: { kind: 'lots', value } },
    // These lots have been through the multiplier once.
    settings: { ...job.settings, multiplier: 1 },
    barred,
    dry,
  };
  return true;
}

/** Follows a TradersPost strategy's position, and notes how much of this order is left to open. */
function countOrder(turn: Turn, lanes: readonly Lane[]): void {
  const { hook, message, settings, firing } = turn.job;
  const closed = Big(lotsClosedBy(turn))
    .div(settings.multiplier ?? 1)
    .toNumber();
  const isHeld = (side: Side) =>
    turn.book.lanes.some(
      (lane) => lanes.some((found) => isSameLane(found, lane)) && lane.holdings.some((held) => held.side === side),
    );
  const { book, opens } = addOrder(turn.book, hook, message, { closed, isHeld });
  // An alert that fired later has said where the strategy stands now.
  const later = laterMarks(turn.book, { hook, firing, ...scopeOf(message) });
  if (!later.some(({ kind, partial }) => kind === 'entry' || (kind === 'close' && !partial))) turn.book = book;
  turn.progress.opens = opens;
  if (opens !== undefined && message.action === 'reverse' && opens !== message.size?.value)
    turn.note(
      `The quantity, ${message.size?.value ?? 0}, also covers the strategy's old position. ${opens} of it opens.`,
    );
}

/** Forgets a position that the strategy has left, and notes one that it has reduced. True for a reduction. */
function followStrategy(turn: Turn, found: readonly Lane[]): boolean {
  const { message, firing } = turn.job;
  let reduced = false;
  for (const lane of turn.book.lanes) {
    const isFound = found.some((other) => isSameLane(other, lane));
    if (message.action !== 'strategy' || !isFound || !lane.strategy || firedAfter(lane.strategy.firing, firing))
      continue;
    const fill = fillOf(message, lane.strategy);
    if (!fill?.memory) turn.book = withLane(turn.book, { ...lane, strategy: undefined });
    else if (fill.kind === 'reduction') {
      turn.book = withLane(turn.book, { ...lane, strategy: { ...fill.memory, firing, contracts: fill.contracts } });
      reduced = true;
    }
  }
  return reduced;
}
