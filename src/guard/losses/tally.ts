/** The running totals of a challenge: its profit, and its days. They stay the same size however long it lasts. */
import { isTrade } from '../../trading/deals.js';
import { difference, sum } from '../../trading/grid.js';
import type { Limits, Tally } from '../../trading/limits.js';
import { inMoney, isTransfer, isWithdrawal } from './amounts.js';
import { floatingAt, type Update } from './day.js';
import type { Moment } from './timeline.js';

type Profitable = NonNullable<Tally['profitable']>;

export const needsTally = (limits: Limits) =>
  Boolean(limits.profit_target ?? limits.min_trading_days ?? limits.best_day);

export function emptyTally(sinceMs: number, start: number): Tally {
  return { sinceMs, start, profit: 0, bestDay: 0, winningDays: 0, daysOpened: 0, today: { profit: 0, opened: false } };
}

/** What a percentage of progress is taken of. */
const baseOf = (limits: Limits, { start }: Tally) => limits.initial_balance ?? start;

export function targetOf(limits: Limits, tally: Tally): number | undefined {
  return limits.profit_target && inMoney(limits.profit_target, baseOf(limits, tally));
}

/** A percentage of an empty account is no target. */
export const isTargetReached = (limits: Limits, tally: Tally) => tally.profit >= (targetOf(limits, tally) || Infinity);

export function minProfitOf(limits: Limits, tally: Tally): number | undefined {
  const least = limits.min_trading_days?.min_profit;
  return least && inMoney(least, baseOf(limits, tally));
}

export function advanceTally(before: Tally, limits: Limits, moments: readonly Moment[], update: Update): Tally {
  const least = minProfitOf(limits, before);
  const counted = before.profitable;
  // The days that made a higher profit made this one too. Of those that made a lower one, nothing is known.
  const { days = 0, unknown = 0 } = counted && counted.least >= (least ?? 0) ? counted : {};
  const profitable = least === undefined ? undefined : { least, days, unknown };
  return moments.reduce<Tally>((tally, moment) => after(moment, tally, limits, update), { ...before, profitable });
}

/** An account without a target is funded, and its days and its best day qualify one payout at a time. */
export const restartsAtPayout = (limits: Limits) => needsTally(limits) && !limits.profit_target;

function after({ deal, amount, balance, atMs }: Moment, tally: Tally, limits: Limits, update: Update): Tally {
  const { today, profitable } = tally;
  if (deal) {
    if (isWithdrawal(deal) && restartsAtPayout(limits) && difference(balance, amount) > baseOf(limits, tally))
      return { ...emptyTally(atMs, tally.start), profitable: profitable && { ...profitable, days: 0, unknown: 0 } };
    if (isTransfer(deal)) return tally;
    const opened = today.opened || (isTrade(deal) && (deal.entry === 'in' || deal.entry === 'inout'));
    return { ...tally, profit: sum([tally.profit, amount]), today: { profit: sum([today.profit, amount]), opened } };
  }
  return {
    ...tally,
    bestDay: Math.max(tally.bestDay, today.profit),
    winningDays: sum([tally.winningDays, Math.max(0, today.profit)]),
    daysOpened: tally.daysOpened + Number(today.opened),
    profitable: profitable && withDay(profitable, today.profit, () => floatingAt(atMs, update).low),
    today: { profit: 0, opened: false },
  };
}

/** An open loss at the reset comes off the day's profit. A day whose open loss is not known does not count. */
function withDay(counted: Profitable, profit: number, floatingThen: () => number | undefined): Profitable {
  if (profit < counted.least) return counted;
  const floating = floatingThen();
  if (floating === undefined) return { ...counted, unknown: counted.unknown + 1 };
  return { ...counted, days: counted.days + Number(sum([profit, Math.min(0, floating)]) >= counted.least) };
}
