import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { killSwitchView } from '../../accounts/accounts.dto.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { BudgetGauges } from '../../orders/budgets/budget-gauges.js';
import { grantOn, type Principal } from '../../platform/principal.js';
import { difference, sum } from '../../trading/grid.js';
import type { Rule } from '../../trading/limits.js';
import { atWorst } from '../../trading/worst-case.js';
import { closedBy, tradingDay } from '../calendar.js';
import { isNetting, type AccountSnapshot } from '../checks/account-snapshot.js';
import { Guard } from '../checks/guard.service.js';
import { lotsBySymbol, positionCount, stakesIn } from '../checks/stakes.js';
import { budgetBars, entryBars, type Usage } from './entry-bars.js';
import type { RiskStatus } from './risk-status.dto.js';

/** Says what is used and left of an account's limits. */
@Injectable()
export class RiskStatusService {
  constructor(
    private readonly guard: Guard,
    private readonly budgetGauges: BudgetGauges,
    private readonly pricing: RiskPricing,
  ) {}

  async status(caller: Principal, account: Account): Promise<RiskStatus> {
    const limits = account.limits ?? {};
    const budget = grantOn(caller, account)?.budget;
    const [{ snapshot, usage, lots }, left] = await Promise.all([
      this.measure(account),
      this.budgetGauges.of(caller, { workspace: account.workspaceId, budget }),
    ]);
    const { info, nowMs } = snapshot;
    return {
      limits,
      budget: budget ?? null,
      currency: info.currency,
      gauges: { ...usage.gauges, ...left.gauges },
      open_risk: usage.open_risk,
      lots_by_symbol: [...lots].map(([symbol, open]) => ({ symbol, lots: open })),
      day_ends_at: new Date(tradingDay(limits, nowMs).endMs).toISOString(),
      closed_by: closedBy(limits, nowMs)?.rule ?? null,
      entries_barred_by: [...entryBars(account, usage, nowMs), ...budgetBars(left)],
      kill_switch: killSwitchView(account),
    };
  }

  /** What the account has used of its own limits, whoever asks. */
  async measure(account: Account): Promise<{ snapshot: AccountSnapshot; usage: Usage; lots: Map<string, number> }> {
    const limits = account.limits ?? {};
    const snapshot = await this.guard.snapshot(account, limits);
    const netting = isNetting(snapshot);
    const stakes = atWorst(stakesIn(snapshot), netting);
    const pricer = stakes.length > 0 && (await this.pricing.pricerFor(account, undefined, snapshot.specs));
    const lots = lotsBySymbol(stakes, netting);
    const usage = {
      gauges: {
        ...snapshot.losses,
        ...gaugeOf('max_total_lots', limits.max_total_lots, sum([...lots.values()])),
        ...gaugeOf('max_open_positions', limits.max_open_positions, positionCount(stakes, netting)),
        ...gaugeOf('max_entries_per_day', limits.max_entries_per_day, snapshot.inFlight.entries),
      },
      open_risk: pricer ? await pricer.total(stakes) : 0,
      isNetting: netting,
      mayTrade: snapshot.info.trade_allowed,
    };
    return { snapshot, usage, lots };
  }
}

function gaugeOf(rule: Rule, limit: number | undefined, used: number): RiskStatus['gauges'] {
  return limit ? { [rule]: { limit, used, left: Math.max(0, difference(limit, used)) } } : {};
}
