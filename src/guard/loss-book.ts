/** How far an account has fallen, with deposits and withdrawals left out. */
import Big from 'big.js';
import { difference, roundMoney, sum } from '../trading/grid.js';
import type { Limits, LossBook, LossLimit, LossRule, Money } from '../trading/limits.js';
import { compareTickets, NO_TICKET, type AccountInfo, type Deal } from '../trading/records.js';
import { CREDIT_DEALS, TRANSFERS } from '../trading/vocabulary.js';
import type { Gauge } from './limits.dto.js';

/**
 * History trails the balance, and until a deal shows, a withdrawal and a loss look the same. After so many looks, two a
 * second while the terminal is connected, a fall counts as a loss; and later still the deal is given up on.
 */
const DOUBTS = { waited: 60, givenUp: 1200 };
const ON_TIME_MS = 5000;
const FLOATING_KEPT_MS = 60_000;

export type Funds = Pick<AccountInfo, 'balance' | 'equity' | 'credit'>;

export interface Look extends Funds {
  nowMs: number;
  brokerS: number;
  /** On our clock and on the broker's. */
  dayStart: { ms: number; msc: number };
  /** All that are new since the book's `readAtS`, and on a new day all since it began. */
  deals: Deal[];
}

/** A broker's credit is in the equity, but is neither gain nor loss. */
const ownEquity = ({ equity, credit }: Funds) => difference(equity, credit);
const net = (deals: Deal[]) =>
  sum(
    deals
      .filter(({ type }) => !CREDIT_DEALS.includes(type))
      .flatMap(({ profit, commission, swap, fee }) => [profit, commission, swap, fee]),
  );
const transfersIn = (deals: Deal[]) => net(deals.filter(({ type }) => TRANSFERS.includes(type)));

export function advanceBook(book: LossBook | null, limits: Limits, look: Look): LossBook {
  const { balance, nowMs, dayStart } = look;
  const fresh = look.deals.filter(({ ticket }) => !book || compareTickets(ticket, book.lastDeal) > 0);
  const unexplained = book ? roundMoney(sum([balance, -book.balance, -net(fresh)])) : 0;
  const doubts = (book?.doubts ?? 0) + 1;
  if (book && unexplained !== 0 && doubts < DOUBTS.givenUp) return { ...book, doubts };

  // A rise that nothing explains is never taken for a gain.
  const moved = book ? sum([transfersIn(fresh), Math.max(0, unexplained)]) : 0;
  const floating = difference(ownEquity(look), balance);
  const isStale =
    !book || fresh.length > 0 || (book.floating.amount !== floating && nowMs - book.floating.atMs > FLOATING_KEPT_MS);
  const next: LossBook = {
    balance,
    lastDeal:
      fresh
        .map(({ ticket }) => ticket)
        .sort(compareTickets)
        .at(-1) ??
      book?.lastDeal ??
      NO_TICKET,
    readAtS: book && fresh.length === 0 ? book.readAtS : look.brokerS,
    floating: isStale ? { amount: floating, atMs: nowMs } : book.floating,
    day:
      book?.day.startMs === dayStart.ms
        ? funded({ ...book.day, transfers: sum([book.day.transfers, moved]) })
        : funded(openDay(book, look, fresh, floating)),
    breached: book?.breached ?? [],
  };
  if (!limits.max_drawdown) return next;
  const before = book?.drawdown && book.drawdown.start > 0 ? book.drawdown : undefined;
  const { start = balance, peak = start } = before ?? {};
  const transfers = before ? sum([before.transfers, moved]) : 0;
  return { ...next, drawdown: { start, transfers, peak: Math.max(peak, difference(ownEquity(look), transfers)) } };
}

function openDay(book: LossBook | null, look: Look, fresh: Deal[], floating: number): LossBook['day'] {
  const { balance, deals, dayStart, nowMs } = look;
  const today = deals.filter(({ time_msc }) => time_msc >= dayStart.msc);
  const opening = difference(balance, net(today));
  // What floated at the last look may have been closed before the reset, and is then in the opening balance.
  const wasMissed = nowMs - dayStart.ms > ON_TIME_MS && fresh.every(({ time_msc }) => time_msc >= dayStart.msc);
  const carried = book && wasMissed ? book.floating.amount : floating;
  return { startMs: dayStart.ms, balance: opening, equity: sum([opening, carried]), transfers: transfersIn(today) };
}

/** An account that was empty at the reset opens its day with what is then paid in. */
function funded(day: LossBook['day']): LossBook['day'] {
  const { balance, equity, transfers } = day;
  return balance > 0
    ? day
    : { ...day, balance: sum([balance, transfers]), equity: sum([equity, transfers]), transfers: 0 };
}

export function inMoney({ percent = 0, amount }: Money, base: number): number {
  return amount ?? Big(base).times(percent).div(100).round(2, Big.roundDown).toNumber();
}

/**
 * Each loss limit's gauge. A change of the balance that no deal explains yet is `doubt`: a fall counts against a new
 * entry, but is no reason yet to close anything. An account that has had no money has no gauges.
 */
export function lossGauges(
  limits: Limits,
  book: LossBook,
  funds: Funds,
  doubt: 'counts' | 'waits',
): Partial<Record<LossRule, Gauge>> {
  const unexplained = difference(funds.balance, book.balance);
  const counts = doubt === 'counts' || (book.doubts ?? 0) >= DOUBTS.waited;
  const equity = difference(ownEquity(funds), counts ? Math.max(0, unexplained) : unexplained);
  const gauge = (rule: LossLimit, base: number, from: number, transfers: number): Gauge => {
    const limit = inMoney({ percent: difference(100, rule.buffer_percent ?? 0) }, inMoney(rule, base));
    const used = roundMoney(sum([from, transfers, -equity]));
    return { limit, used, left: Math.max(0, difference(limit, used)) };
  };

  const { daily_loss: daily, max_drawdown: total } = limits;
  const { day, drawdown } = book;
  const opening = { balance: day.balance, equity: day.equity, higher: Math.max(day.balance, day.equity) }[
    daily?.basis ?? 'higher'
  ];
  const start = total?.from_balance ?? drawdown?.start ?? 0;
  return {
    ...(daily && opening > 0 && { daily_loss: gauge(daily, opening, opening, day.transfers) }),
    ...(total &&
      drawdown &&
      start > 0 && {
        max_drawdown: gauge(total, start, total.trailing ? Math.max(start, drawdown.peak) : start, drawdown.transfers),
      }),
  };
}
