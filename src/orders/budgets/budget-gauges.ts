import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import type { Actor, Grant } from '../../platform/principal.js';
import { difference } from '../../trading/grid.js';
import { describeUnmeasured } from '../../trading/breach-wording.js';
import type { BudgetRule } from '../../trading/limits.js';
import { EntryCounts } from '../requests/entry-counts.js';
import { budgetDay } from './budget-day.js';
import { MoneyMeter } from './money-meter.js';
import { isInMoney, moneyLimits } from './money-verdict.js';

interface BudgetGauge {
  limit: number;
  used: number;
  left: number;
  currency?: string;
}

export interface BudgetLeft {
  /** By rule. Those in money are left out while they cannot be measured. */
  gauges: Partial<Record<BudgetRule, BudgetGauge>>;
  /** Why they cannot, which bars every entry. */
  unmeasured?: string;
  dayEndsAt: string;
}

const gauge = (limit: number, used: number) => ({ limit, used, left: Math.max(0, difference(limit, used)) });

/** What a credential has used and has left of its budget in a workspace. Without a budget it reads nothing. */
@Injectable()
export class BudgetGauges {
  constructor(
    private readonly entries: EntryCounts,
    private readonly meter: MoneyMeter,
  ) {}

  async of(
    { id: credential }: Actor,
    { workspace, budget = {} }: Pick<Grant, 'workspace' | 'budget'>,
  ): Promise<BudgetLeft> {
    const day = budgetDay(Clock.nowMs());
    const left: BudgetLeft = { gauges: {}, dayEndsAt: new Date(day.endMs).toISOString() };
    if (budget.max_entries_per_day !== undefined) {
      const made = await this.entries.madeByCredential(credential, workspace, new Date(day.startMs));
      left.gauges['budget.max_entries_per_day'] = gauge(budget.max_entries_per_day, made);
    }
    if (!isInMoney(budget)) return left;

    const { use } = await this.meter.measure({ credential, workspace, budget });
    if ('cause' in use) return { ...left, unmeasured: describeUnmeasured(use) };
    for (const { field, rule, limit, currency } of moneyLimits(budget))
      left.gauges[rule] = { ...gauge(limit, use[field]), currency };
    return left;
  }
}
