import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { fillPrice, filledLots, retcodeOf } from '../../orders/requests/outcome.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { PreTradeCheck } from '../../orders/sending/pre-trade-check.js';
import { Database } from '../../platform/database/database.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { describeBreach } from '../../trading/limits.js';
import { RETCODE, refusalAdvice, retcodeName } from '../../trading/retcodes.js';
import { tagComment } from '../../trading/tag.js';
import { isSameLane, withHoldings, withLane, type Holding } from '../lanes/lanes.js';
import { firedAfter } from '../instructions/firing.js';
import { withNettedOff } from '../lanes/netted-off.js';
import { withAdd } from '../lanes/order-totals.js';
import { mayEnter, sideOfStance, type EntryMessage } from '../instructions/instruction.js';
import {
  managementFor,
  pendingEntryOf,
  refuseUnreadable,
  refuseWhenLate,
  refuseWhenOvertaken,
} from '../planning/entry-plan.js';
import { isVerdict, verdict, type Verdict } from '../planning/reasons.js';
import { isPassingRefusal, setbackOf } from '../planning/setback.js';
import { memoryAfter, type NextMemory } from '../planning/standing.js';
import { Hook } from '../../hooks/setup/hook.entity.js';
import { refuseOfUnknownAge } from './clock-set-back.js';
import { EntryPlanner, type AlreadyThere, type PlannedEntry } from './entry-planner.js';
import type { Part } from './phase-handler.js';
import type { EntryProgress } from './progress.js';
import { protectIfItShows } from './protect-phase.js';
import type { Turn } from './delivery-run.js';

const MAX_RETRIES = 2;
const HOOK_TRUSTED_MS = 1000;

const UNKNOWN = verdict('unresolved', "The entry may or may not have executed. The broker's records will settle it.");
const KILLED = verdict('kill_switch_engaged', "The account's kill switch is engaged, so nothing can be opened.");
const HELD = verdict('entries_held', 'The database was restored, so nothing is opened until `fillgate resume`.');
const STOPPED = verdict('account_not_connected', 'The account is stopped. Start it with start_account.');
const CALLED_OFF = verdict(
  'target_disabled',
  'While this entry waited, its hook was paused, halted, suspended or deleted, or its target disabled or removed.',
);

/** Opens at most one position or order, and only in time. */
@Injectable()
export class EntryPart implements Part {
  constructor(
    private readonly planner: EntryPlanner,
    private readonly preTradeCheck: PreTradeCheck,
    private readonly db: Database,
  ) {}

  absorb(turn: Turn, request: StoredRequest): void {
    const { job, progress } = turn;
    const { entry } = progress;
    if (!entry) return;
    if (SUCCEEDED.includes(request.stage)) {
      const lots = filledLots(request);
      const asked = 'volume' in request.intent ? request.intent.volume : lots;
      if (lots < asked)
        progress.blemish = verdict('partial_fill', `Only ${lots} of ${asked} lots were filled. The rest is not sent.`);
      progress.acted = true;
      entry.filledAt = fillPrice(request);
      entry.filledMs = Clock.nowMs();
      // If the strategy has moved on while this was unknown, what it said last stands.
      if (!refuseWhenOvertaken(job, turn.book, { side: entry.side })) remember(turn, entry.lane, entry.strategy, lots);
      turn.moveOn('protect');
      return;
    }

    if (isPassingRefusal(request) && progress.setbacks < MAX_RETRIES)
      return turn.backOff(setbackOf(request), 'account');
    if (retcodeOf(request) === RETCODE.INVALID_STOPS && entry.mayGoBare && !progress.bare) {
      progress.bare = true;
      return turn.note(
        'The levels are valid, so this broker takes none on an opening order. They will be set after the fill.',
      );
    }
    if (request.stage === 'presumed') protectIfItShows(turn, entry);
    turn.finish(setbackOf(request));
  }

  async advance(turn: Turn): Promise<Turn> {
    const { job, account, progress } = turn;
    const { message } = job;
    if (progress.steps.length > 0) return turn.wait(UNKNOWN, 'symbol', 'unknown');
    if (!mayEnter(message)) return turn.finish();
    if (!progress.counted && !progress.reopening) turn.book = withAdd(turn.book, job.hook, message);
    progress.counted = true;
    // Null for an add, which takes its side from its lane.
    const side = (message.action === 'strategy' ? sideOfStance(message.position.to) : message.side) ?? null;

    const refusal =
      job.barred ??
      refuseUnreadable(message) ??
      refuseWhenOvertaken(job, turn.book, { side, orderType: pendingEntryOf(message)?.type }) ??
      refuseWhenLate(job, Clock.nowMs()) ??
      refuseOfUnknownAge(job, Clock.nowMs()) ??
      refuseOnAccount(account);
    if (refusal) return turn.finish(refusal);
    if (turn.held) return turn.waitInLine();
    if (await this.wasCalledOff(turn)) return turn.finish(CALLED_OFF);

    const planned = await this.planner.plan(turn, message, side);
    if (isVerdict(planned))
      return planned.reason === 'unresolved' ? turn.wait(planned, 'symbol') : turn.finish(planned);
    turn.mark('entry', side);
    adopt(turn, planned);
    if ('verdict' in planned) {
      remember(turn, planned.lane, planned.memory, 0);
      return turn.finish(planned.verdict);
    }
    open(turn, message, planned);
    return job.dry ? this.check(turn, planned) : turn;
  }

  /** Intake has just asked this of an entry that did not wait. */
  private async wasCalledOff({ job, account, progress }: Turn): Promise<boolean> {
    if (job.dry || (!progress.reopening && !hasElapsed(job.firing.receivedMs, HOOK_TRUSTED_MS))) return false;
    const hook = await this.db
      .repository(Hook)
      .findOne({ select: { status: true, suspension: true, targets: true }, where: { id: job.hook } });
    if (hook?.status !== 'active' || hook.suspension) return true;
    return !hook.targets.some((target) => target.account === account.id && target.enabled);
  }

  private async check(turn: Turn, { step }: PlannedEntry): Promise<Turn> {
    const { breach, intent } = await this.preTradeCheck.preview(turn.account, step.intent, turn.wouldClose);
    if (breach) {
      turn.progress.acted = false;
      return turn.finish(verdict('limit_exceeded', describeBreach(breach)));
    }
    // The terminal would judge the order beside positions that a live run has closed by then.
    if (intent.kind !== 'place' || turn.wouldClose.size > 0) return turn.finish();
    const comment = tagComment('dryrun', 'hook', intent.comment);
    const { retcode } = (await turn.terminal.call('check', { intent: { ...intent, comment } })).result;
    const { entry } = turn.progress;
    if (retcode === 0 || (retcode === RETCODE.INVALID_STOPS && entry?.mayGoBare)) return turn.finish();
    turn.progress.acted = false;
    return turn.finish(
      verdict('rejected', `The terminal's check failed with ${retcodeName(retcode)}. ${refusalAdvice(retcode) ?? ''}`),
    );
  }
}

function refuseOnAccount({ killSince, heldSince, desired }: Turn['account']): Verdict | undefined {
  if (killSince) return KILLED;
  if (heldSince) return HELD;
  return desired === 'stopped' ? STOPPED : undefined;
}

function open(turn: Turn, message: EntryMessage, planned: PlannedEntry): void {
  const { lane, side, step, placement, memory, earlierLevels, mayGoBare, lots } = planned;
  const { prices } = placement;
  const key = turn.take(step);
  const orderType = pendingEntryOf(message)?.type;
  const holding: Holding = {
    key,
    side,
    lots,
    firing: turn.job.firing,
    madeAtMs: Clock.nowMs(),
    pending: orderType !== undefined,
    ...(orderType && { orderType }),
    management: managementFor(message, prices, turn.delivery.id),
  };
  // Not the planned lane's: some have been adopted since.
  const holdings = turn.book.lanes.find((known) => isSameLane(known, lane))?.holdings ?? [];
  turn.book = withLane(turn.book, { ...lane, holdings: [...holdings, holding] });
  if (planned.against && !turn.progress.reopening)
    turn.book = withNettedOff(turn.book, { job: turn.job, key, side, ...planned.against }, Clock.nowMs());
  turn.delivery.holds = 'account';
  const { hook, tag, symbol, chartNames, pipSize } = lane;
  turn.progress.entry = {
    key,
    lane: { hook, tag, symbol, chartNames, pipSize },
    side,
    prices,
    countedFrom: placement.entry,
    earlierLevels,
    ...(turn.progress.bare && earlierLevels && { addedTo: holdings }),
    mayGoBare,
    strategy: memory,
  };
}

/** An alert that states the position makes what the lane holds its own, so that an exit from before it closes none of that. */
function adopt(turn: Turn, { adopted }: PlannedEntry | AlreadyThere): void {
  const { firing } = turn.job;
  turn.book = withHoldings(turn.book, adopted, (held) =>
    firedAfter(firing, held.firing) ? { ...held, firing } : held,
  );
}

/** The lane may have left the book, if its position was stopped out before the delivery saw the fill. */
function remember(turn: Turn, named: EntryProgress['lane'], next: NextMemory | undefined, filled: number): void {
  const strategy = next && memoryAfter(next, filled);
  const lane = turn.book.lanes.find((known) => isSameLane(known, named)) ?? { ...named, holdings: [] };
  if (strategy) turn.book = withLane(turn.book, { ...lane, strategy });
}
