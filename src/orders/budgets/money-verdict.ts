/** Whether what a credential has lost and has at risk, on all its accounts together, keeps within its budget. */
import Big from 'big.js';
import type { Budget } from '../../platform/principal.js';
import { sum } from '../../trading/grid.js';
import type { Breach, Unmeasured } from '../../trading/limits.js';

const MONEY_FIELDS = ['max_risk', 'max_daily_loss'] as const;

/** In the account's currency. `rate` is what one unit of that is worth in the budget's. */
export interface AccountUse {
  atRisk: number;
  bookedToday: number;
  rate: number;
}

/** In the budget's currency. */
export type MoneyUse = Record<(typeof MONEY_FIELDS)[number], number>;

export function isInMoney(budget: Budget | undefined): boolean {
  return MONEY_FIELDS.some((field) => budget?.[field] !== undefined);
}

/**
 * A day's loss is taken with every stop hit, since nothing closes a credential's trades when it reaches the limit.
 * A gain makes up only for losses on its own account, so that a paper gain cannot pay for a real loss. It never adds
 * to the limit, or what was opened with it today could lose more than the limit tomorrow.
 */
export function moneyUse(found: readonly (AccountUse | Unmeasured)[]): MoneyUse | Unmeasured {
  const accounts: AccountUse[] = [];
  for (const use of found) {
    if ('cause' in use) return use;
    accounts.push(use);
  }
  const total = (amountOf: (use: AccountUse) => number) =>
    accounts
      .reduce((all, use) => all.plus(Big(amountOf(use)).times(use.rate)), Big(0))
      .round(2, Big.roundUp)
      .toNumber();
  return {
    max_risk: total(({ atRisk }) => atRisk),
    max_daily_loss: total(({ atRisk, bookedToday }) => sum([atRisk, Math.max(0, -bookedToday)])),
  };
}

export function moneyLimits(budget: Budget) {
  return MONEY_FIELDS.flatMap((field) => {
    const limit = budget[field];
    return limit === undefined ? [] : { field, rule: `budget.${field}` as const, limit, currency: budget.currency };
  });
}

/** `use` includes the trade that is being judged. */
export function judgeMoney(budget: Budget, use: MoneyUse | Unmeasured): Breach | undefined {
  for (const { field, ...limited } of moneyLimits(budget)) {
    if ('cause' in use) return { ...limited, value: null, unmeasured: use };
    if (use[field] > limited.limit) return { ...limited, value: use[field] };
  }
  return undefined;
}

/** What a trade that is only worked out would take of a budget. */
export interface MoneyClaim {
  budget: Budget;
  /** With this trade, and without the others that are worked out beside it. */
  use: MoneyUse;
  /** The part of `use` that is this trade's. */
  adds: number;
}

/** The breach by each of some trades on different accounts, if they were made one after another. */
export function judgeTogether(claims: readonly (MoneyClaim | undefined)[]): (Breach | undefined)[] {
  let taken = 0;
  return claims.map((claim) => {
    if (!claim) return undefined;
    const { budget, use, adds } = claim;
    const breach = judgeMoney(budget, {
      max_risk: sum([use.max_risk, taken]),
      max_daily_loss: sum([use.max_daily_loss, taken]),
    });
    if (!breach) taken = sum([taken, adds]);
    return breach;
  });
}

export function withoutStop(budget: Budget): Breach | undefined {
  const [first] = moneyLimits(budget);
  return first && { rule: first.rule, limit: first.limit, value: null, withoutStop: 'this' };
}
