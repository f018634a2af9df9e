import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { lockAccount } from '../accounts/account-lock.js';
import { AccountRepository } from '../accounts/account-repository.js';
import type { Account } from '../accounts/account.entity.js';
import { killSwitchView } from '../accounts/accounts.dto.js';
import { AuditService } from '../audit/audit.service.js';
import { RiskPricing } from '../market/risk-pricing.service.js';
import { BudgetGauges } from '../orders/budgets/budget-gauges.js';
import { ApiError } from '../platform/errors.js';
import { Events, type Topic } from '../platform/events.js';
import { grantOn, type Principal } from '../platform/principal.js';
import { difference, sum } from '../trading/grid.js';
import { hasLossLimit, type Limits, type Rule } from '../trading/limits.js';
import { atWorst } from '../trading/worst-case.js';
import { closedBy, tradingDay } from './calendar.js';
import { budgetBars, entryBars, type Usage } from './entry-bars.js';
import { Guard } from './guard.service.js';
import { isAsExpected, withChanges } from './limit-changes.js';
import { LimitChecks } from './limit-checks.service.js';
import type { LimitsPatch, RiskStatus } from './limits.dto.js';
import { Losses } from './losses.service.js';
import { lotsBySymbol, positionCount, stakesIn } from './stakes.js';
import { isNetting, type AccountSnapshot } from './account-snapshot.js';

export const LIMITS_SET: Topic<{ account: string }> = { name: 'limits_set' };

const MAX_TRIES = 3;

class ChangedMeanwhile extends Error {
  constructor(readonly account: Account) {
    super('The limits changed between their check and their write.');
  }
}

@Injectable()
export class LimitsService {
  constructor(
    private readonly accountRepository: AccountRepository,
    private readonly audit: AuditService,
    private readonly guard: Guard,
    private readonly budgetGauges: BudgetGauges,
    private readonly checks: LimitChecks,
    private readonly losses: Losses,
    private readonly pricing: RiskPricing,
    private readonly events: Events,
  ) {}

  /**
   * `change` turns the present limits into the new ones. If someone else changes them meanwhile, it is called again
   * with theirs.
   */
  async set(
    caller: Principal,
    account: Account,
    change: (before: Limits) => Limits,
    triesLeft = MAX_TRIES,
  ): Promise<Limits> {
    const limits = change(account.limits ?? {});
    await this.checks.check(caller, account, limits);
    try {
      await this.store(caller, account, limits);
      this.events.publish(LIMITS_SET, { account: account.id });
      await this.losses.begin(account.id);
      return limits;
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile)) throw error;
      if (triesLeft > 1) return this.set(caller, error.account, change, triesLeft - 1);
      throw new ApiError('engine_busy', 'The limits are being changed by someone else. Try again.', { retryAfterS: 1 });
    }
  }

  change(caller: Principal, account: Account, { expected = {}, ...changes }: LimitsPatch): Promise<Limits> {
    return this.set(caller, account, (before) => {
      if (isAsExpected(before, expected)) return withChanges(before, changes);
      throw new ApiError('limits_changed', 'Someone else has just changed these limits. Read them again.');
    });
  }

  private async store(caller: Principal, { id, workspaceId, limits: checked }: Account, limits: Limits): Promise<void> {
    const change = { action: 'account.limits', workspace: workspaceId, subject: id, details: limits } as const;
    await this.audit.commit(caller, change, async (manager) => {
      const held = await lockAccount(manager, id);
      if (!isDeepStrictEqual(held.limits, checked)) throw new ChangedMeanwhile(held);
      const any = Object.values(limits).some((value) => value !== undefined);
      // The figures that losses are measured from are kept, or setting a limit again would forgive the losses so far.
      const record = hasLossLimit(limits) ? held.lossRecord : null;
      await this.accountRepository.setLimits(manager, held, {
        limits: any ? limits : null,
        lossRecord: record && { ...record, drawdown: limits.max_drawdown && record.drawdown },
      });
    });
  }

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
