/** Reads from a terminal what a loss record needs in order to move on. */
import { Clock } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { MAX_HISTORY_RECORDS } from '../../protocol/methods.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { Limits, LossRecord } from '../../trading/limits.js';
import { compareTickets, type Deal, type Ticket } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { floatingOf, type Funds } from './amounts.js';
import { isComplete } from './loss-record.js';
import { openedEarlier } from './position-spans.js';
import { unreconciledForMs } from './reconciling.js';
import { startedMsOf } from './replay.js';
import type { LossReading } from './timeline.js';

const DAY_S = 86_400;
/** A missing deal is mostly just late. Only after this is a whole further day read, which is slow on a busy account. */
const LOOK_FURTHER_MS = 3000;
const MAX_CATCH_UPS = 3;
/** The latest week is read first, and each earlier page is twice as long. A dozen reach back to 1970. */
const FIRST_PAGE_S = 7 * DAY_S;
/** Of the positions that were closed since the last reading, only the latest are looked up. No losing run is longer. */
const MAX_LOOK_UPS = 100;

/** The new deals if the balance has moved, the new deals in any case, or every deal of the challenge. */
export type Extent = 'if_moved' | 'new' | 'whole';

export class HistoryTooLong extends Error {
  constructor() {
    super(`The history has more than ${MAX_HISTORY_RECORDS} deals.`);
  }
}

/**
 * Figures, and the deals that lead to them from the record. Undefined if
 * the account cannot be read consistently.
 */
export async function readDeals(
  terminal: RemoteTerminal,
  { before, limits, extent }: { before: LossRecord | null; limits: Limits; extent: Extent },
  read: Funds,
): Promise<LossReading | undefined> {
  const { clock } = terminal;
  if (!clock) return undefined;
  const nowMs = Clock.nowMs();
  const { startMs } = tradingDay(limits, nowMs);
  const needsToday = before?.day.startMs !== startMs || !isComplete(limits, before);
  const isCurrent = extent === 'if_moved' && !needsToday && before.balance === read.balance;
  if (isCurrent && !mayLackDeal(limits, before, read)) return { ...fundsOf(read), nowMs, clock, deals: [] };

  // While the balance is unreconciled, a further day is read, since the broker's clock may have been set back.
  // The first read takes that day too, or its deals would later pass for new ones.
  const [nowS, dayStartS] = [terminal.brokerS(nowMs), terminal.brokerS(startMs)];
  const isUnreconciled = before !== null && unreconciledForMs(before, nowMs) >= LOOK_FURTHER_MS;
  const lastReadS = before ? Math.min(before.readAtS, nowS) - (isUnreconciled ? DAY_S : 2) : dayStartS - DAY_S;
  let [funds, fromS] = [read, Math.min(lastReadS, needsToday ? dayStartS : Infinity)];
  const past = extent === 'whole' ? await readPast(terminal, limits, fromS - 1) : undefined;
  const found = new Map<Ticket, Deal>();
  const needsPositions = limits.initial_balance !== undefined || limits.min_trading_days?.min_profit !== undefined;
  for (let reads = 0; reads < MAX_CATCH_UPS; reads++) {
    for (const deal of await terminal.historyFrom('historyDeals', fromS)) found.set(deal.ticket, deal);
    // A deal since the figures were read would be counted against a balance that lacks it.
    const [{ info: after }, positions] = await Promise.all([
      terminal.call('report', {}),
      needsPositions ? terminal.call('positions', {}) : undefined,
    ]);
    if (!after) return undefined;
    if (after.balance === funds.balance) {
      const deals = [...found.values()].sort((a, b) => compareTickets(a.ticket, b.ticket));
      const earlier = limits.pause_after_losses && (await readEarlier(terminal, deals));
      return { ...fundsOf(funds), nowMs, clock, deals, positions, earlier, past };
    }
    [funds, fromS] = [after, nowS - 2];
  }
  return undefined;
}

/** Deals that leave the balance as it was can still count: an opening as a trading day, and a close as a loss. */
function mayLackDeal({ min_trading_days: days }: Limits, { tally, run }: LossRecord, funds: Funds): boolean {
  if (floatingOf(funds) === 0) return Boolean(run?.owing?.length);
  return days !== undefined && !days.min_profit && tally?.today.opened === false;
}

const fundsOf = ({ balance, equity, credit }: Funds): Funds => ({ balance, equity, credit });

/** The deals from the challenge's start up to `lastS`, and some before it, which show that the history reaches that far. */
async function readPast(terminal: RemoteTerminal, limits: Limits, lastS: number): Promise<Deal[]> {
  const firstS = limits.started_at ? terminal.brokerS(startedMsOf(limits)) : 0;
  let deals: Deal[] = [];
  for await (const page of pagesBack(terminal, firstS, lastS)) {
    deals = page.concat(deals);
    if (deals.length > MAX_HISTORY_RECORDS) throw new HistoryTooLong();
  }
  for await (const page of pagesBack(terminal, 0, firstS - 1)) if (page.length > 0) return page.slice(-1).concat(deals);
  return deals;
}

async function* pagesBack(terminal: RemoteTerminal, firstS: number, lastS: number): AsyncGenerator<Deal[]> {
  for (let toS = lastS, lengthS = FIRST_PAGE_S; toS >= firstS; toS -= lengthS, lengthS *= 2) {
    const query = { fromS: Math.max(firstS, toS - lengthS + 1), toS };
    yield terminal.call('historyDeals', { query }).catch((error: unknown) => {
      throw error instanceof TerminalFailure && error.code === 'range_too_large' ? new HistoryTooLong() : error;
    });
  }
}

async function readEarlier(terminal: RemoteTerminal, deals: readonly Deal[]): Promise<Deal[]> {
  const earlier: Deal[] = [];
  for (const position of openedEarlier(deals).slice(-MAX_LOOK_UPS))
    earlier.push(...(await terminal.call('historyDeals', { query: { position } })));
  return earlier;
}
