import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { killSwitchView } from '../../accounts/accounts.dto.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { NewsCalendar } from '../../news/news-calendar.js';
import { BudgetGauges } from '../../orders/budgets/budget-gauges.js';
import { spenderOf } from '../../orders/sending/budgets.js';
import type { Principal } from '../../platform/principal.js';
import { compact } from '../../trading/compact.js';
import { difference, sum } from '../../trading/grid.js';
import { PROGRESS_RULES, type Rule } from '../../trading/limits.js';
import { fromOpening } from '../../trading/risk.js';
import { atWorst } from '../../trading/worst-case.js';
import { closedBy, tradingDay } from '../calendar.js';
import { isNetting, type AccountSnapshot } from '../checks/account-snapshot.js';
import { openRiskGauge, requestsGauge } from '../checks/conduct-gauges.js';
import { Guard } from '../checks/guard.service.js';
import { atReset } from './at-reset.js';
import { lotsBySymbol, openTradesIn, positionCount, stakesIn } from '../checks/stakes.js';
import { RequestQuota } from '../requests/request-quota.js';
import { budgetBars, entryBars, type Usage } from './entry-bars.js';
import { LargestTrades } from './largest-trades.service.js';
import { newsStanding } from './news-standing.js';
import type { RiskQuery, RiskStatus } from './risk-status.dto.js';
import { summaryOf } from './summary.js';
import { warningsOf } from './warnings.js';

/** Says what is used and left of an account's limits. */
@Injectable()
export class RiskStatusService {
  constructor(
    private readonly guard: Guard,
    private readonly budgetGauges: BudgetGauges,
    private readonly pricing: RiskPricing,
    private readonly largest: LargestTrades,
    private readonly calendars: NewsCalendar,
    private readonly quota: RequestQuota,
  ) {}

  async status(caller: Principal, account: Account, asked: RiskQuery = {}): Promise<RiskStatus> {
    const limits = account.limits ?? {};
    const spender = spenderOf(caller, account);
    const { budget } = spender;
    const [{ snapshot, usage, lots }, left, calendar] = await Promise.all([
      this.measure(account),
      this.budgetGauges.of(caller, { workspace: account.workspaceId, budget }),
      this.calendars.of(account.workspaceId),
    ]);
    const { info, nowMs, progress } = snapshot;
    const bars = [...entryBars(account, usage, calendar, nowMs), ...budgetBars(left)];
    const caveats = [snapshot.unmeasured ?? [], snapshot.caveats]
      .flat()
      .filter((text) => !bars.some(({ message }) => message.includes(text)));
    const news = newsStanding(limits, calendar, nowMs);
    const at_reset = atReset(account, snapshot);
    const warnings = warningsOf({ limits, progress, at_reset, news }, nowMs);
    const status = compact({
      currency: info.currency,
      equity: info.equity,
      balance: info.balance,
      largest_trade: await this.largest.of(spender, asked, { info, usage, budgetGauges: left.gauges, bars }),
      gauges: { ...usage.gauges, ...left.gauges },
      open_risk: usage.open_risk,
      progress: PROGRESS_RULES.some((rule) => limits[rule]) ? progress : undefined,
      at_reset,
      news,
      warnings: warnings.length > 0 ? warnings : undefined,
      caveats: caveats.length > 0 ? caveats : undefined,
      lots_by_symbol: [...lots].map(([symbol, open]) => ({ symbol, lots: open })),
      day_ends_at: new Date(tradingDay(limits, nowMs).endMs).toISOString(),
      closed_by: closedBy(limits, nowMs)?.rule ?? null,
      entries_barred_by: bars,
      kill_switch: killSwitchView(account),
      limits,
      budget: budget ?? null,
    });
    return { summary: summaryOf(status), ...status };
  }

  /** What the account has used of its own limits, whoever asks. */
  async measure(account: Account): Promise<{ snapshot: AccountSnapshot; usage: Usage; lots: Map<string, number> }> {
    const limits = account.limits ?? {};
    const snapshot = await this.guard.snapshot(account, limits);
    const netting = isNetting(snapshot);
    const stakes = atWorst(stakesIn(snapshot), netting);
    const pricer = stakes.length > 0 && (await this.pricing.pricerFor(account, undefined, snapshot.specs));
    const lots = lotsBySymbol(stakes, netting);
    const fromEntry = pricer && limits.max_open_risk ? await pricer.total(stakes.map(fromOpening)) : 0;
    const usage = {
      gauges: {
        ...snapshot.losses,
        ...gaugeOf('max_total_lots', limits.max_total_lots, sum([...lots.values()])),
        ...gaugeOf('max_open_positions', limits.max_open_positions, positionCount(stakes, netting)),
        ...gaugeOf('max_entries_per_day', limits.max_entries_per_day, snapshot.inFlight.entries),
        ...openRiskGauge(limits, snapshot.info, fromEntry),
        ...requestsGauge(await this.quota.useOf(account, openTradesIn(snapshot))),
      },
      open_risk: pricer ? await pricer.total(stakes) : 0,
      isNetting: netting,
      progressBars: snapshot.progressBars,
      unmeasured: snapshot.unmeasured,
      mayTrade: snapshot.info.trade_allowed,
    };
    return { snapshot, usage, lots };
  }
}

function gaugeOf(rule: Rule, limit: number | undefined, used: number): RiskStatus['gauges'] {
  return limit ? { [rule]: { limit, used, left: Math.max(0, difference(limit, used)) } } : {};
}
