import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { MarketService } from '../../market/market.service.js';
import { SpellingService } from '../../market/spelling.service.js';
import { NewsCalendar } from '../../news/news-calendar.js';
import { ApiError } from '../../platform/errors.js';
import { LOSS_RULES, needsRecord, type Limits, type LossRule } from '../../trading/limits.js';
import { clockWindows } from '../calendar.js';
import { actedOnFromMs, LEAD_MS, type ClosedWindow } from '../closed-window.js';
import { Losses } from '../losses/losses.service.js';
import { bearsOn, currenciesOf, newsWindows } from '../news/news-rules.js';
import { isChanged } from './limit-faults.js';
import type { LimitsPreview } from './setting.dto.js';

/** Works out what limits would do to an account if they were set now. It stores nothing. */
@Injectable()
export class LimitPreviews {
  constructor(
    private readonly market: MarketService,
    private readonly spelling: SpellingService,
    private readonly losses: Losses,
    private readonly calendar: NewsCalendar,
  ) {}

  /** False if the limits surely close nothing at once. It needs no terminal. */
  async mayClose(account: Account, limits: Limits): Promise<boolean> {
    if (movedLossRules(account.limits ?? {}, limits).length > 0) return true;
    return (await this.newlyFlat(account, limits)).length > 0;
  }

  async of(account: Account, limits: Limits): Promise<LimitsPreview> {
    const { info, positions, orders } = await this.market.connectedTerminal(account).call('survey', {});
    const measured = needsRecord(limits) ? await this.losses.gaugesUnder(account, limits, info) : { gauges: {} };
    if (!measured) throw new ApiError('terminal_error', "The account's losses could not be read just now. Try again.");
    const { gauges, fault } = measured;
    const reached = movedLossRules(account.limits ?? {}, limits).filter((rule) => gauges[rule]?.left === 0);
    const symbols = new Set([...positions, ...orders].map(({ symbol }) => symbol));
    const flat = await this.rulesThatFlatten(account, limits, symbols);
    const { currency, balance, equity } = info;
    return { currency, balance, equity, gauges, closes_now: [...reached, ...flat], history_fault: fault };
  }

  private async rulesThatFlatten(account: Account, limits: Limits, symbols: Set<string>): Promise<Set<string>> {
    const windows = await this.newlyFlat(account, limits);
    const rules = new Set<string>();
    for (const symbol of windows.length > 0 ? symbols : []) {
      const currencies = currenciesOf(
        await this.spelling.specOf(this.market.connectedTerminal(account), symbol),
        limits,
      );
      for (const window of windows) if (bearsOn(window, currencies)) rules.add(window.rule);
    }
    return rules;
  }

  /** The windows in which the account must be flat now under these limits, and need not be under its present ones. */
  private async newlyFlat(account: Account, limits: Limits): Promise<ClosedWindow[]> {
    const before = account.limits ?? {};
    const calendar = limits.news && (await this.calendar.of(account.workspaceId));
    const nowMs = Clock.nowMs();
    const soonMs = nowMs + LEAD_MS;
    const flatUnder = (under: Limits) =>
      [...clockWindows(under, nowMs, soonMs), ...(calendar ? newsWindows(under, calendar, nowMs, soonMs) : [])].filter(
        (window) => window.action === 'flatten' && actedOnFromMs(window) <= nowMs,
      );
    // With other currencies for its symbols, a news window that is on already can reach more of them.
    const already = flatUnder(isChanged('symbol_currencies', before, limits) ? { ...before, news: undefined } : before);
    return flatUnder(limits).filter(
      (window) => !already.some(({ rule, currency }) => rule === window.rule && currency === window.currency),
    );
  }
}

/** The loss limits whose floors may be elsewhere afterwards. */
function movedLossRules(before: Limits, after: Limits): LossRule[] {
  const measuredFrom = ['initial_balance', 'started_at', 'reset_time', 'zone'] as const;
  const isMeasuredAnew = measuredFrom.some((name) => before[name] !== after[name]);
  return LOSS_RULES.filter((rule) => after[rule] && (isMeasuredAnew || isChanged(rule, before, after)));
}
