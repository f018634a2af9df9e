import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { MarketService } from '../../market/market.service.js';
import { SpellingService } from '../../market/spelling.service.js';
import { ApiError, invalidField } from '../../platform/errors.js';
import { grantOn, isPerson, type Principal } from '../../platform/principal.js';
import { LOSS_RULES, type Limits } from '../../trading/limits.js';
import { plainName } from '../../trading/vocabulary.js';
import { weekendStartMs } from '../calendar.js';
import { faultOfStart, faultOfWeekend, isChanged, tradingRulesChanged } from './limit-changes.js';
import { loosened } from './loosening.js';
import { Losses } from '../losses/losses.service.js';

/**
 * Refuses new limits that this caller may not set, or that must be a mistake. Limits that stay the same are not checked
 * again.
 */
@Injectable()
export class LimitChecks {
  constructor(
    private readonly market: MarketService,
    private readonly spelling: SpellingService,
    private readonly losses: Losses,
  ) {}

  async check(caller: Principal, account: Account, limits: Limits): Promise<void> {
    const before = account.limits ?? {};
    if (!isPerson(caller)) refuseBeyondCredential(caller, account, limits);
    const late = faultOfWeekend(before, limits, Clock.nowMs());
    if (late) throw invalidField('flatten_before_weekend', late);

    for (const symbol of limits.allowed_symbols ?? []) {
      if (!before.allowed_symbols?.includes(symbol)) await this.requireSymbol(account, symbol);
    }
    const start = limits.max_drawdown?.from_balance;
    if (start !== undefined && start !== before.max_drawdown?.from_balance) {
      const far = faultOfStart(start, (await this.funds(account)).balance);
      if (far) throw invalidField('max_drawdown.from_balance', far);
    }
    if (!isPerson(caller)) await this.refuseIfBreached(account, limits);
  }

  private async requireSymbol(account: Account, symbol: string): Promise<void> {
    try {
      await this.spelling.specOf(this.market.connectedTerminal(account), symbol);
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 'no_such_symbol') throw error;
      throw invalidField('allowed_symbols', `has ${plainName(symbol)}. ${error.message.replace(/\.$/, '')}`);
    }
  }

  /**
   * A limit that is breached as soon as it is set closes every position and can lock the kill switch, so only a person
   * may set one.
   */
  private async refuseIfBreached(account: Account, limits: Limits): Promise<void> {
    const before = account.limits ?? {};
    const changed = LOSS_RULES.filter((rule) => isChanged(rule, before, limits));
    const gauges = changed.length > 0 ? await this.losses.gaugesUnder(account, limits, await this.funds(account)) : {};
    if (!gauges) throw new ApiError('terminal_error', "The account's losses could not be read just now. Try again.");
    const isWeekend = (under: Limits) => weekendStartMs(under, Clock.nowMs()) !== undefined;
    const rules = [
      ...changed.filter((rule) => gauges[rule]?.left === 0),
      ...(isWeekend(limits) && !isWeekend(before) && (await this.hasOpen(account)) ? ['flatten_before_weekend'] : []),
    ];
    if (rules.length === 0) return;
    const message = `${rules.join(' and ')} would be reached as soon as it is set, and close everything. Only a person may do that.`;
    throw new ApiError('person_required', message, { fields: { rules } });
  }

  private async funds(account: Account) {
    return (await this.market.connectedTerminal(account).call('survey', {})).info;
  }

  private async hasOpen(account: Account): Promise<boolean> {
    const { positions, orders } = await this.market.connectedTerminal(account).call('survey', {});
    return positions.length + orders.length > 0;
  }
}

function refuseBeyondCredential(caller: Principal, account: Account, limits: Limits): void {
  const before = account.limits ?? {};
  const looser = loosened(before, limits, Clock.nowMs());
  if (looser.length > 0) {
    const message = `Only a person may relax or remove ${looser.join(', ')}. To add or tighten a limit, send the others along as get_risk_status shows them.`;
    throw new ApiError('person_required', message, { fields: { rules: looser } });
  }
  const trading = tradingRulesChanged(before, limits);
  if (trading.length > 0 && !grantOn(caller, account)?.scopes.includes('trade')) {
    const message = `${trading.join(' and ')} can close positions, so it takes the 'trade' scope as well, which this credential lacks.`;
    throw new ApiError('missing_scope', message);
  }
}
