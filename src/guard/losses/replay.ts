/** Builds a record from a challenge's whole history, as if it had been watched from the start. */
import { toUtcMs } from '../../trading/broker-time.js';
import { isTrade } from '../../trading/deals.js';
import { difference, roundMoney, sum } from '../../trading/grid.js';
import type { Drawdown, HistoryFault, Limits, LossRecord } from '../../trading/limits.js';
import { compareTickets, NO_TICKET, type Deal, type Ticket } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { floatingOf, net, withBonusInBalance } from './amounts.js';
import { historyMarkOf } from './challenge.js';
import { advanceDay } from './day.js';
import { drawdownAfter, peaksAt, raised } from './drawdown.js';
import { advanceRun, NO_RUN, resultsIn } from './losing-run.js';
import { advanceRecord, isReset } from './loss-record.js';
import { byPosition, spansOf } from './position-spans.js';
import type { Steps } from './steps.js';
import { advanceTally, emptyTally, needsTally } from './tally.js';
import { dealsSince, momentsOf, type LossReading } from './timeline.js';

type WholeRecord = LossRecord & Required<Pick<LossRecord, 'drawdown' | 'tally' | 'run'>>;

export const startedMsOf = ({ started_at }: Limits) => (started_at ? Date.parse(started_at) : 0);

/**
 * `watched` is the record so far, as of the same reading. It keeps what history cannot show. If the history does not add
 * up, it is all that there is, and comes back with the fault. A long history takes seconds, so this yields often.
 */
export function* replayHistory(watched: LossRecord, limits: Limits, read: LossReading): Steps<LossRecord> {
  const reading = { ...read, deals: (read.past ?? []).concat(read.deals) };
  const { initial_balance: initial = 0 } = limits;
  const all = dealsSince(startedMsOf(limits), reading).sort((a, b) => compareTickets(a.ticket, b.ticket));
  yield;
  const history = { initial, balanceNow: reading.balance, hasEarlier: reading.deals.length > all.length };
  const plain = findStart(all, history);
  const found = 'kind' in plain ? findStart(withBonusInBalance(all), history) : plain;
  if ('kind' in found) return { ...watched, historyFault: 'kind' in plain ? plain : found };

  const { opening, deals } = found;
  const firstDeal = opening ?? deals[0];
  const firstMs = Math.min(reading.nowMs, firstDeal ? toUtcMs(firstDeal.time_msc, reading.clock) : Infinity);
  const sinceMs = opening ? firstMs : Math.min(startedMsOf(limits) || firstMs, firstMs);
  const { startMs } = tradingDay(limits, sinceMs);
  const first: WholeRecord = {
    balance: initial,
    lastDeal: NO_TICKET,
    readAtS: watched.readAtS,
    floating: { amount: 0, atMs: sinceMs },
    day: { startMs, balance: initial, equity: initial, transfers: 0 },
    breached: watched.breached,
    drawdown: { start: initial, transfers: 0, ...peaksAt(initial, sinceMs), hasUnseenPast: deals.some(isTrade) },
    tally: emptyTally(sinceMs, initial),
    run: NO_RUN,
  };
  const replayed = yield* replayFrom(first, limits, { ...reading, deals });
  if ('kind' in replayed) return { ...watched, historyFault: replayed };
  yield;
  // Deals from before the start must not pass for new ones at the next reading.
  const lastDeal = reading.deals.reduce(
    (last, { ticket }) => (compareTickets(ticket, last) > 0 ? ticket : last),
    watched.lastDeal,
  );
  return { ...withWatched(replayed, watched, sinceMs), lastDeal, history: historyMarkOf(limits) };
}

/** What `advanceRecord` does, one moment at a time. */
function* replayFrom(first: WholeRecord, limits: Limits, reading: LossReading): Steps<LossRecord | HistoryFault> {
  const { deals, balance, nowMs } = reading;
  const { spans, results } = yield* tradesIn(reading);
  const update = { before: first, reading, fresh: deals, spans };
  let { drawdown, tally, run } = first;
  let reset: HistoryFault | undefined;
  for (const moment of momentsOf(limits, { dayStartMs: first.day.startMs, balance: first.balance }, deals, reading)) {
    yield;
    if (isReset(limits, moment)) reset = { kind: 'reset', atMs: moment.atMs };
    if (limits.max_drawdown) drawdown = drawdownAfter(moment, drawdown, limits, update);
    if (needsTally(limits)) tally = advanceTally(tally, limits, [moment], update);
    if (limits.pause_after_losses) run = advanceRun(run, limits, [moment], results);
  }
  if (reset) return reset;
  const day = advanceDay(limits, tradingDay(limits, nowMs).startMs, update, 0);
  const floating = { amount: floatingOf(reading), atMs: nowMs };
  // This adds the present equity, and drops the parts that the limits do not use.
  return advanceRecord({ ...first, balance, floating, day, drawdown, tally, run }, limits, { ...reading, deals: [] });
}

/** When the positions were open and what their trades made, one position at a time. */
function* tradesIn({ deals, positions = [], earlier = [] }: LossReading) {
  yield;
  const [groups, earlierOf] = [byPosition(deals), byPosition(earlier)];
  const open = new Map(positions.map((position) => [position.identifier, [position]]));
  const spans = spansOf(
    [],
    positions.filter(({ identifier }) => !groups.has(identifier)),
  );
  const results = new Map<Ticket, number>();
  for (const [id, own] of groups) {
    yield;
    spans.push(...spansOf(own, open.get(id) ?? []));
    for (const [ticket, result] of resultsIn({ deals: own, earlier: earlierOf.get(id) })) results.set(ticket, result);
  }
  return { spans, results };
}

/**
 * Works back from the present balance. The challenge begins where the account last held the initial balance before its
 * first trade, so the opening deposit is no transfer.
 */
function findStart(
  deals: readonly Deal[],
  { initial, balanceNow, hasEarlier }: { initial: number; balanceNow: number; hasEarlier: boolean },
): { opening?: Deal; deals: Deal[] } | HistoryFault {
  let balance = roundMoney(difference(balanceNow, net(deals)));
  // After a full payout the balance is the initial one again, so even an empty history would seem to add up.
  if (balance !== 0 && !hasEarlier) return { kind: 'incomplete' };
  let count = balance === initial ? 0 : undefined;
  for (const [index, deal] of deals.entries()) {
    if (isTrade(deal)) break;
    balance = sum([balance, net([deal])]);
    if (balance === initial) count = index + 1;
  }
  return count === undefined
    ? { kind: 'other_start', balance }
    : { opening: deals[count - 1], deals: deals.slice(count) };
}

/** Adds what was seen of the equity, which history does not have. */
function withWatched(replayed: LossRecord, watched: LossRecord, sinceMs: number): LossRecord {
  const { day, drawdown, tally } = replayed;
  const isSameDay = watched.day.startMs === day.startMs && watched.day.balance === day.balance && sinceMs < day.startMs;
  const isSameCount = watched.history !== undefined && watched.tally?.sinceMs === tally?.sinceMs;
  const [counted, seen] = [tally?.profitable, isSameCount ? watched.tally?.profitable : undefined];
  const profitable = seen && seen.least === counted?.least && seen.days > counted.days ? seen : counted;
  return {
    ...replayed,
    day: isSameDay ? watched.day : day,
    drawdown: drawdown && watched.drawdown ? withSeenPeaks(drawdown, watched.drawdown, sinceMs) : drawdown,
    tally: tally && { ...tally, profitable },
  };
}

/** A peak from before the challenge began is left behind. One whose time was not kept counts as recent. */
function withSeenPeaks(replayed: Drawdown, watched: Drawdown, sinceMs: number): Drawdown {
  const latestMs = replayed.sincePayout?.atMs ?? sinceMs;
  const drawdown = [watched, watched.sincePayout ?? []]
    .flat()
    .reduce<Drawdown>(
      (kept, { peak, peakAtMs = latestMs }) =>
        peakAtMs < sinceMs ? kept : raised(kept, 'equity', sum([peak, watched.transfers]), peakAtMs),
      { ...replayed, hasUnseenPast: replayed.hasUnseenPast && watched.hasUnseenPast !== false },
    );
  const { stated } = watched;
  if (!stated || stated.amount !== replayed.stated?.amount) return drawdown;
  const transfers = sum([stated.transfers, replayed.transfers, -watched.transfers]);
  return { ...drawdown, stated: { ...stated, transfers } };
}
