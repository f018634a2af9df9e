/** Limits that must be a mistake, though each field is valid by itself. */
import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../platform/errors.js';
import type { Limits } from '../../trading/limits.js';
import { lateWeekendClose } from '../calendar.js';

/** A starting balance that is this many times the balance, or this share of it, is taken for a typing error. */
const MAX_BALANCE_FACTOR = 2;

export const isChanged = (name: keyof Limits, before: Limits, after: Limits) =>
  after[name] !== undefined && !isDeepStrictEqual(before[name], after[name]);

/** The first field that does not fit with the others. It needs no account, so it serves a competition's limits too. */
export function faultAmongFields(
  limits: Limits,
  { hasInitialBalance = limits.initial_balance !== undefined } = {},
): Problem | undefined {
  const { daily_loss: daily, max_drawdown: total } = limits;
  const sharesOfInitial = {
    daily_loss: daily?.of === 'initial' ? daily.percent : undefined,
    profit_target: limits.profit_target?.percent,
    min_trading_days: limits.min_trading_days?.min_profit?.percent,
  };
  const [share] = Object.entries(sharesOfInitial).find(([, percent]) => percent !== undefined) ?? [];
  if (share && !hasInitialBalance)
    return { field: 'initial_balance', message: `is required, since ${share} is a percentage of it` };
  if (total?.lock_at_initial && !total.trailing)
    return { field: 'max_drawdown.lock_at_initial', message: 'needs a floor that trails' };
  if (limits.on_manual_breach === 'set_stop' && !limits.default_stop)
    return { field: 'on_manual_breach', message: 'can set a stop only if there is a default_stop' };
  return undefined;
}

export function faultOfTimes(before: Limits, after: Limits, nowMs: number): Problem | undefined {
  if (isChanged('started_at', before, after) && Date.parse(after.started_at ?? '') > nowMs)
    return { field: 'started_at', message: 'is in the future. Give the time at which the challenge began' };
  const isNew = isChanged('flatten_before_weekend', before, after) || before.zone !== after.zone;
  const closesAt = isNew ? lateWeekendClose(after, nowMs) : undefined;
  if (!closesAt) return undefined;
  const message = `must come before the market closes, on Friday at ${closesAt} in ${after.zone ?? 'UTC'}. After that nothing can be closed`;
  return { field: 'flatten_before_weekend', message };
}

export function hasNewStart(before: Limits, after: Limits): boolean {
  return isChanged('initial_balance', before, after) || newFromBalance(before, after) !== undefined;
}

export function faultOfStart(before: Limits, after: Limits, balance: number): Problem | undefined {
  const factorOf = (start: number) => Math.max(start, balance) / Math.max(0, Math.min(start, balance));
  const far = (start: number) =>
    `is ${start}, but the account's balance is ${balance}. Give the balance that this account started with`;
  // Firms sell sizes that double, so exactly twice or half is the likeliest slip of all.
  const initial = isChanged('initial_balance', before, after) ? after.initial_balance : undefined;
  if (initial && factorOf(initial) >= MAX_BALANCE_FACTOR) return { field: 'initial_balance', message: far(initial) };
  const from = newFromBalance(before, after);
  if (from && factorOf(from) > MAX_BALANCE_FACTOR)
    return { field: 'max_drawdown.from_balance', message: `${far(from)}, or leave it out` };
  return undefined;
}

function newFromBalance(before: Limits, after: Limits): number | undefined {
  const start = after.max_drawdown?.from_balance;
  return start === before.max_drawdown?.from_balance ? undefined : start;
}
