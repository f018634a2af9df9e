/** How far an account has fallen, with deposits and withdrawals left out. */
import Big from 'big.js';
import { difference, roundMoney, sum } from '../trading/grid.js';
import type { Limits, LossBook, LossLimit, LossRule, Money } from '../trading/limits.js';
import { compareTickets, NO_TICKET, type AccountInfo, type Deal } from '../trading/records.js';
import { TRANSFERS } from '../trading/vocabulary.js';
import type { Gauge } from './limits.dto.js';

/** History trails the balance. Until a deal shows, a withdrawal and a loss look the same. */
const DOUBT_MS = 10_000;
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
      .filter(({ type }) => type !== 'credit')
      .flatMap(({ profit, commission, swap, fee }) => [profit, commission, swap, fee]),
  );
const transfersIn = (deals: Deal[]) => net(deals.filter(({ type }) => TRANSFERS.includes(type)));

export function advanceBook(book: LossBook | null, limits: Limits, look: Look): LossBook {
  const { balance, nowMs, dayStart } = look;
  const fresh = look.deals.filter(({ ticket }) => !book || compareTickets(ticket, book.lastDeal) > 0);
  if (book && roundMoney(sum([book.balance, net(fresh), -balance])) !== 0) {
    const { doubtSinceMs = nowMs } = book;
    if (nowMs - doubtSinceMs < DOUBT_MS) return { ...book, doubtSinceMs };
  }

  const moved = book ? transfersIn(fresh) : 0;
  const floating = difference(ownEquity(look), balance);
  const isStale = !book || (book.floating.amount !== floating && nowMs - book.floating.atMs > FLOATING_KEPT_MS);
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
        ? { ...book.day, transfers: sum([book.day.transfers, moved]) }
        : openDay(book, look, floating),
    breached: book?.breached ?? [],
  };
  if (!limits.max_drawdown) return next;
  const { start = balance, peak = start } = book?.drawdown ?? {};
  const transfers = book?.drawdown ? sum([book.drawdown.transfers, moved]) : 0;
  return { ...next, drawdown: { start, transfers, peak: Math.max(peak, difference(ownEquity(look), transfers)) } };
}

function openDay(book: LossBook | null, { balance, deals, dayStart, nowMs }: Look, floating: number): LossBook['day'] {
  const today = deals.filter(({ time_msc }) => time_msc >= dayStart.msc);
  const opening = difference(balance, net(today));
  const carried = book && nowMs - dayStart.ms > ON_TIME_MS ? book.floating.amount : floating;
  const transfers = transfersIn(today);
  // An account that was empty at the reset opens its day with what was then paid in.
  const paidIn = opening > 0 ? 0 : transfers;
  return {
    startMs: dayStart.ms,
    balance: sum([opening, paidIn]),
    equity: sum([opening, paidIn, carried]),
    transfers: difference(transfers, paidIn),
  };
}

export function inMoney({ percent = 0, amount }: Money, base: number): number {
  return amount ?? Big(base).times(percent).div(100).round(2, Big.roundDown).toNumber();
}

/**
 * Each loss limit's gauge. A change of the balance that no deal explains yet is `doubt`: a fall counts against a new
 * entry, but is no reason to close anything.
 */
export function lossGauges(
  limits: Limits,
  book: LossBook,
  funds: Funds,
  doubt: 'counts' | 'waits',
): Partial<Record<LossRule, Gauge>> {
  const unexplained = difference(funds.balance, book.balance);
  const equity = difference(ownEquity(funds), doubt === 'counts' ? Math.max(0, unexplained) : unexplained);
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
    ...(daily && { daily_loss: gauge(daily, opening, opening, day.transfers) }),
    ...(total &&
      drawdown && {
        max_drawdown: gauge(total, start, total.trailing ? Math.max(start, drawdown.peak) : start, drawdown.transfers),
      }),
  };
}
