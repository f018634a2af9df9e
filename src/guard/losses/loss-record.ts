/** Brings an account's loss record up to a new reading. Each part of the record has a file of its own. */
import { toBrokerMs } from '../../trading/broker-time.js';
import { difference, roundMoney, sum } from '../../trading/grid.js';
import { needsRecord, type Limits, type LossRecord } from '../../trading/limits.js';
import { compareTickets, NO_TICKET, type Deal } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { floatingOf, net, withBonusInBalance, type Funds } from './amounts.js';
import { markUnder } from './challenge.js';
import { advanceDay, type Update } from './day.js';
import { advanceDrawdown } from './drawdown.js';
import { advanceRun, NO_RUN, resultsIn } from './losing-run.js';
import { spansOf } from './position-spans.js';
import { unreconciled, unreconciledForMs } from './reconciling.js';
import { advanceTally, emptyTally, needsTally } from './tally.js';
import { dealsSince, momentsOf, type LossReading, type Moment } from './timeline.js';

/** After this, a change of the balance that no deal explains is accepted as it is. */
const GIVE_UP_MS = 600_000;
const FLOATING_KEPT_MS = 60_000;

export function advanceRecord(before: LossRecord | null, limits: Limits, reading: LossReading): LossRecord {
  const { balance, nowMs, clock, positions } = reading;
  const unread = reading.deals
    .filter(({ ticket }) => !before || compareTickets(ticket, before.lastDeal) > 0)
    .sort((a, b) => compareTickets(a.ticket, b.ticket));
  const gapAfter = (deals: Deal[]) => (before ? roundMoney(sum([balance, -before.balance, -net(deals)])) : 0);
  const fresh =
    gapAfter(unread) !== 0 && gapAfter(withBonusInBalance(unread)) === 0 ? withBonusInBalance(unread) : unread;
  const gap = gapAfter(fresh);
  if (before && gap !== 0 && unreconciledForMs(before, nowMs) < GIVE_UP_MS) return unreconciled(before, nowMs);

  const update = { before, reading, fresh, spans: positions && spansOf(reading.deals, positions) };
  const from = before && { dayStartMs: before.day.startMs, balance: before.balance };
  const moments = from ? [...momentsOf(limits, from, fresh, reading)] : [];
  const unexplained = Math.max(0, gap);
  const day = advanceDay(limits, tradingDay(limits, nowMs).startMs, update, unexplained);
  const floating = floatingOf(reading);
  const isStale =
    !before ||
    fresh.length > 0 ||
    (before.floating.amount !== floating && nowMs - before.floating.atMs > FLOATING_KEPT_MS);
  return {
    balance,
    lastDeal: fresh.at(-1)?.ticket ?? before?.lastDeal ?? NO_TICKET,
    readAtS: before && fresh.length === 0 ? before.readAtS : Math.floor(toBrokerMs(nowMs, clock) / 1000),
    floating: isStale ? { amount: floating, atMs: nowMs } : before.floating,
    day,
    breached: before?.breached ?? [],
    drawdown: limits.max_drawdown && advanceDrawdown(limits, update, moments, { day, unexplained }),
    ...advanceProgress(limits, update, moments, { day, unexplainedLoss: Math.min(0, gap) }),
    history: moments.some((moment) => isReset(limits, moment)) ? undefined : markUnder(limits, before),
    historyFault: limits.initial_balance === undefined ? undefined : before?.historyFault,
  };
}

/** A rule that is new begins with today's deals. */
function advanceProgress(
  limits: Limits,
  update: Update,
  moments: readonly Moment[],
  { day, unexplainedLoss }: { day: LossRecord['day']; unexplainedLoss: number },
): Pick<LossRecord, 'tally' | 'run'> {
  const { before, reading } = update;
  const opening = { dayStartMs: day.startMs, balance: day.balance };
  const sinceRecordOrToday = (kept: unknown) =>
    kept ? moments : [...momentsOf(limits, opening, dealsSince(day.startMs, reading), reading)];
  const progress: Pick<LossRecord, 'tally' | 'run'> = {};
  if (needsTally(limits)) {
    const kept = before?.tally?.start ? before.tally : undefined;
    const tally = advanceTally(kept ?? emptyTally(day.startMs, day.balance), limits, sinceRecordOrToday(kept), update);
    progress.tally = { ...tally, profit: difference(tally.profit, -unexplainedLoss) };
  }
  if (limits.pause_after_losses)
    progress.run = advanceRun(before?.run ?? NO_RUN, limits, sinceRecordOrToday(before?.run), resultsIn(reading));
  return progress;
}

/** A deposit that brings the balance back to the initial one is how a firm begins a challenge again. */
export function isReset({ initial_balance }: Limits, { deal, amount, balance }: Moment): boolean {
  return (deal?.type === 'balance' || deal?.type === 'correction') && amount > 0 && balance === initial_balance;
}

/** Whether the record has every part that these limits are judged from. */
export function isComplete(limits: Limits, { drawdown, tally, run }: LossRecord): boolean {
  const { max_drawdown: total, pause_after_losses: pause } = limits;
  const hasDrawdown = drawdown !== undefined && drawdown.stated?.amount === total?.highest;
  return (!total || hasDrawdown) && (!needsTally(limits) || tally !== undefined) && (!pause || run !== undefined);
}

/** What is kept of a record when limits are set: all that they still use, or setting one again would forgive a loss. */
export function recordUnder(limits: Limits, record: LossRecord | null): LossRecord | null {
  if (!record || !needsRecord(limits)) return null;
  return {
    ...record,
    drawdown: limits.max_drawdown && record.drawdown,
    tally: needsTally(limits) ? record.tally : undefined,
    run: limits.pause_after_losses && record.run,
    history: markUnder(limits, record),
  };
}

/** For an account whose history has never been read. It knows only what the open positions have lost. */
export function recordWithoutHistory(limits: Limits, funds: Funds, dayStartMs: number): LossRecord {
  return advanceRecord(null, limits, { ...funds, nowMs: dayStartMs, clock: { offsetS: 0 }, deals: [] });
}
