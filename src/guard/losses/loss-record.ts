/** How far an account has fallen. Money that is moved is neither gain nor loss. */
import Big from 'big.js';
import { difference, roundMoney, sum } from '../../trading/grid.js';
import type { Limits, LossRecord, LossLimit, LossRule, Money, LossGauge } from '../../trading/limits.js';
import { compareTickets, NO_TICKET, type AccountInfo, type Deal } from '../../trading/records.js';
import { CREDIT_DEALS, TRANSFERS } from '../../trading/vocabulary.js';

/** History trails the balance, and until a deal shows, a withdrawal and a loss look the same. After this it is a loss. */
const WAIT_FOR_DEAL_MS = 30_000;
/** After this, a change of the balance that no deal explains is accepted as it is. */
const GIVE_UP_MS = 600_000;
/** History that has trailed the balance for this long is no longer just late. */
export const UNEXPLAINED_AFTER_MS = 20_000;
const ON_TIME_MS = 5000;
const FLOATING_KEPT_MS = 60_000;

export type Funds = Pick<AccountInfo, 'balance' | 'equity' | 'credit'>;

interface LossReading extends Funds {
  nowMs: number;
  brokerS: number;
  /** When the trading day began, on our clock and on the broker's. */
  dayStart: { ms: number; msc: number };
  /** The deals that are new since the record's `readAtS`, and on a new day all since it began. */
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
/** Most brokers book a bonus as credit, and some into the balance. */
const withBonusInBalance = (deals: Deal[]) =>
  deals.map((deal): Deal => (deal.type === 'bonus' ? { ...deal, type: 'correction' } : deal));

/**
 * How far these deals move the capital that a floor is measured from, given the balance before them. A withdrawal takes
 * profit first, which leaves the floor where it is.
 */
function capitalMovedBy(deals: Deal[], before: { balance: number; capital: number }): number {
  let { balance, capital } = before;
  for (const deal of deals) {
    const amount = net([deal]);
    const profit = deal.type === 'balance' && amount < 0 ? Math.max(0, difference(balance, capital)) : 0;
    if (TRANSFERS.includes(deal.type))
      capital = sum([capital, amount < 0 ? Math.min(0, sum([amount, profit])) : amount]);
    balance = sum([balance, amount]);
  }
  return difference(capital, before.capital);
}

export function unreconciled(record: LossRecord, nowMs: number): LossRecord {
  // A time that lies ahead is from before the clock was set back.
  return { ...record, unreconciledSinceMs: Math.min(record.unreconciledSinceMs ?? nowMs, nowMs) };
}

export function unreconciledForMs({ unreconciledSinceMs }: LossRecord, nowMs: number): number {
  return nowMs - (unreconciledSinceMs ?? nowMs);
}

export function isUnexplained(record: LossRecord | null, nowMs: number): boolean {
  return record !== null && unreconciledForMs(record, nowMs) >= UNEXPLAINED_AFTER_MS;
}

export function advanceRecord(record: LossRecord | null, limits: Limits, reading: LossReading): LossRecord {
  const { balance, nowMs, dayStart } = reading;
  const unread = reading.deals.filter(({ ticket }) => !record || compareTickets(ticket, record.lastDeal) > 0);
  const gapAfter = (deals: Deal[]) => (record ? roundMoney(sum([balance, -record.balance, -net(deals)])) : 0);
  const fresh = [unread, withBonusInBalance(unread)].find((deals) => gapAfter(deals) === 0) ?? unread;
  const unexplained = gapAfter(fresh);
  if (record && unexplained !== 0 && unreconciledForMs(record, nowMs) < GIVE_UP_MS) return unreconciled(record, nowMs);

  // A rise that nothing explains is never taken for a gain.
  const transfersAfter = (start: number, transfers: number) =>
    sum([
      transfers,
      capitalMovedBy(fresh, { balance: record?.balance ?? balance, capital: sum([start, transfers]) }),
      Math.max(0, unexplained),
    ]);
  const floating = difference(ownEquity(reading), balance);
  const isStale =
    !record ||
    fresh.length > 0 ||
    (record.floating.amount !== floating && nowMs - record.floating.atMs > FLOATING_KEPT_MS);
  const next: LossRecord = {
    balance,
    lastDeal:
      fresh
        .map(({ ticket }) => ticket)
        .sort(compareTickets)
        .at(-1) ??
      record?.lastDeal ??
      NO_TICKET,
    readAtS: record && fresh.length === 0 ? record.readAtS : reading.brokerS,
    floating: isStale ? { amount: floating, atMs: nowMs } : record.floating,
    day:
      record?.day.startMs === dayStart.ms
        ? funded({ ...record.day, transfers: transfersAfter(record.day.balance, record.day.transfers) })
        : funded(openDay(record, reading, fresh, floating)),
    breached: record?.breached ?? [],
  };
  if (!limits.max_drawdown) return next;
  const before = record?.drawdown && record.drawdown.start > 0 ? record.drawdown : undefined;
  const { start = balance, peak = start } = before ?? {};
  const transfers = before ? transfersAfter(limits.max_drawdown.from_balance ?? start, before.transfers) : 0;
  return { ...next, drawdown: { start, transfers, peak: Math.max(peak, difference(ownEquity(reading), transfers)) } };
}

/** For an account whose history has never been read. It knows only what the open positions have lost. */
export function recordWithoutHistory(limits: Limits, funds: Funds, dayStartMs: number): LossRecord {
  const dayStart = { ms: dayStartMs, msc: dayStartMs };
  return advanceRecord(null, limits, { ...funds, nowMs: dayStartMs, brokerS: 0, dayStart, deals: [] });
}

function openDay(record: LossRecord | null, reading: LossReading, fresh: Deal[], floating: number): LossRecord['day'] {
  const { balance, deals, dayStart, nowMs } = reading;
  const today = deals.filter(({ time_msc }) => time_msc >= dayStart.msc);
  const opening = difference(balance, net(today));
  // The open profit of the last reading may have been closed before the reset, and is then in the opening balance.
  const wasMissed = nowMs - dayStart.ms > ON_TIME_MS && fresh.every(({ time_msc }) => time_msc >= dayStart.msc);
  const carried = record && wasMissed ? record.floating.amount : floating;
  return {
    startMs: dayStart.ms,
    balance: opening,
    equity: sum([opening, carried]),
    transfers: capitalMovedBy(today, { balance: opening, capital: opening }),
  };
}

/** An account that was empty at the reset opens its day with what is then paid in. */
function funded(day: LossRecord['day']): LossRecord['day'] {
  const { balance, equity, transfers } = day;
  return balance > 0
    ? day
    : { ...day, balance: sum([balance, transfers]), equity: sum([equity, transfers]), transfers: 0 };
}

export function inMoney({ percent = 0, amount }: Money, base: number): number {
  return amount ?? Big(base).times(percent).div(100).round(2, Big.roundDown).toNumber();
}

/**
 * Each loss limit's gauge. A change of the balance that no deal explains yet is unreconciled: a fall counts against a new
 * entry, but is no reason yet to close anything. An account that has had no money has no gauges.
 */
export function lossGauges(
  limits: Limits,
  record: LossRecord,
  funds: Funds,
  unexplainedChange: 'counts' | { waitsAtMs: number },
): Partial<Record<LossRule, LossGauge>> {
  const unexplained = difference(funds.balance, record.balance);
  const counts =
    unexplainedChange === 'counts' || unreconciledForMs(record, unexplainedChange.waitsAtMs) >= WAIT_FOR_DEAL_MS;
  const equity = difference(ownEquity(funds), counts ? Math.max(0, unexplained) : unexplained);
  const gauge = (rule: LossLimit, base: number, from: number, transfers: number): LossGauge => {
    const limit = inMoney({ percent: difference(100, rule.buffer_percent ?? 0) }, inMoney(rule, base));
    const used = roundMoney(sum([from, transfers, -equity]));
    return {
      limit,
      used,
      left: Math.max(0, difference(limit, used)),
      floor: roundMoney(sum([from, transfers, funds.credit, -limit])),
      breach_floor: roundMoney(sum([from, transfers, funds.credit, -inMoney(rule, base)])),
    };
  };

  const { daily_loss: daily, max_drawdown: total } = limits;
  const { day, drawdown } = record;
  const opening = { balance: day.balance, equity: day.equity, higher: Math.max(day.balance, day.equity) }[
    daily?.basis ?? 'higher'
  ];
  const start = total?.from_balance ?? limits.initial_balance ?? drawdown?.start ?? 0;
  return {
    ...(daily &&
      opening > 0 && {
        daily_loss: gauge(daily, (daily.of === 'initial' && limits.initial_balance) || opening, opening, day.transfers),
      }),
    ...(total &&
      drawdown &&
      start > 0 && {
        max_drawdown: gauge(total, start, total.trailing ? Math.max(start, drawdown.peak) : start, drawdown.transfers),
      }),
  };
}

/** The daily gauge as it would stand if the next day began with these figures. */
export function dailyGaugeAfterReset(limits: Limits, record: LossRecord, funds: Funds): LossGauge | undefined {
  const day = { ...record.day, balance: funds.balance, equity: ownEquity(funds), transfers: 0 };
  return lossGauges(limits, { ...record, balance: funds.balance, day }, funds, 'counts').daily_loss;
}
