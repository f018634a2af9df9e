/** The checks of new limits that need neither the terminal nor the database. */
import { isDeepStrictEqual } from 'node:util';
import { LOSS_RULES, type Limits } from '../../trading/limits.js';
import { lateWeekendClose } from '../calendar.js';

/** The limits by which Fillgate closes positions or places stops. */
const TRADING_RULES = [...LOSS_RULES, 'flatten_before_weekend', 'default_stop'] as const;
/**
 * A starting balance that is more than this many times the balance, or less than that share of it, is taken for a
 * typing error.
 */
const MAX_BALANCE_FACTOR = 2;

export type LimitChanges = { [Name in keyof Limits]?: Limits[Name] | null };

export function withChanges(limits: Limits, changes: LimitChanges): Limits {
  const named = Object.entries<unknown>(changes).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    Object.entries<unknown>({ ...limits, ...Object.fromEntries(named) }).filter(([, value]) => value !== null),
  );
}

/** Whether each limit that `expected` names is as it says. Null stands for one that is not set. */
export function isAsExpected(limits: Limits, expected: LimitChanges): boolean {
  const names = Object.keys(expected) as (keyof Limits)[];
  return names.every((name) => isDeepStrictEqual(limits[name] ?? null, expected[name]));
}

export const isChanged = (name: keyof Limits, before: Limits, after: Limits) =>
  after[name] !== undefined && !isDeepStrictEqual(before[name], after[name]);

export function tradingRulesChanged(before: Limits, after: Limits): (keyof Limits)[] {
  return TRADING_RULES.filter((name) => isChanged(name, before, after));
}

/** Like `faultOfStart`, it gives the rest of a sentence that begins with the field's name. */
export function faultOfWeekend(before: Limits, after: Limits, nowMs: number): string | undefined {
  const isNew = isChanged('flatten_before_weekend', before, after) || before.zone !== after.zone;
  const closesAt = isNew ? lateWeekendClose(after, nowMs) : undefined;
  return (
    closesAt &&
    `must come before the market closes, on Friday at ${closesAt} in ${after.zone ?? 'UTC'}. After that nothing can be closed`
  );
}

export function faultOfStart(start: number, balance: number): string | undefined {
  if (start <= balance * MAX_BALANCE_FACTOR && balance <= start * MAX_BALANCE_FACTOR) return undefined;
  return `is ${start}, but the account's balance is ${balance}. Give the balance that this account started with, or leave it out`;
}
