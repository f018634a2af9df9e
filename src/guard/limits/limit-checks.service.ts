import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { MarketService } from '../../market/market.service.js';
import { SpellingService } from '../../market/spelling.service.js';
import { ApiError, invalidField, type Problem } from '../../platform/errors.js';
import { grantOn, isPerson, type Principal } from '../../platform/principal.js';
import type { Limits } from '../../trading/limits.js';
import { plainName } from '../../trading/vocabulary.js';
import { faultAmongFields, faultOfStart, faultOfTimes, hasNewStart } from './limit-faults.js';
import { LimitPreviews } from './limit-previews.service.js';
import { loosened } from './loosening.js';
import { tradingRulesChanged } from './trading-rules.js';

/**
 * Refuses new limits that this caller may not set, or that must be a mistake. Limits that stay the same are not checked
 * again at the terminal.
 */
@Injectable()
export class LimitChecks {
  constructor(
    private readonly market: MarketService,
    private readonly spelling: SpellingService,
    private readonly previews: LimitPreviews,
  ) {}

  async check(caller: Principal, account: Account, limits: Limits): Promise<void> {
    const before = account.limits ?? {};
    if (!isPerson(caller)) refuseBeyondCredential(caller, account, limits);
    refuse(faultAmongFields(limits) ?? faultOfTimes(before, limits, Clock.nowMs()));

    await this.requireSymbols(account, 'allowed_symbols', limits.allowed_symbols, before.allowed_symbols);
    const [named, namedBefore] = [limits, before].map(({ symbol_currencies = {} }) => Object.keys(symbol_currencies));
    await this.requireSymbols(account, 'symbol_currencies', named, namedBefore);
    if (hasNewStart(before, limits)) {
      const { info } = await this.market.connectedTerminal(account).call('survey', {});
      refuse(faultOfStart(before, limits, info.balance));
    }
  }

  /**
   * A limit that is breached as soon as it is set closes every position and can lock the kill switch, so only a person
   * may set one.
   */
  async refuseIfBreached(caller: Principal, account: Account, limits: Limits): Promise<void> {
    if (isPerson(caller) || !(await this.previews.mayClose(account, limits))) return;
    const { closes_now: rules } = await this.previews.of(account, limits);
    if (rules.length === 0) return;
    const message = `${rules.join(' and ')} would be reached as soon as it is set, and close everything. Only a person may do that.`;
    throw new ApiError('person_required', message, { fields: { rules } });
  }

  private async requireSymbols(account: Account, field: string, symbols: string[] = [], known: string[] = []) {
    for (const symbol of symbols.filter((each) => !known.includes(each))) {
      try {
        await this.spelling.specOf(this.market.connectedTerminal(account), symbol);
      } catch (error) {
        if (!(error instanceof ApiError) || error.code !== 'no_such_symbol') throw error;
        throw invalidField(field, `has ${plainName(symbol)}. ${error.message.replace(/\.$/, '')}`);
      }
    }
  }
}

function refuse(fault: Problem | undefined): void {
  if (fault) throw invalidField(fault.field, fault.message);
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
    const message = `${trading.join(' and ')} can close positions or act on their stops, so it takes the 'trade' scope as well, which this credential lacks.`;
    throw new ApiError('missing_scope', message);
  }
}
