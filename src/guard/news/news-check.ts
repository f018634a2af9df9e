import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { NewsCalendar } from '../../news/news-calendar.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { IntentOf, TradeIntent } from '../../trading/intent.js';
import type { Breach, Limits } from '../../trading/limits.js';
import { widensStop } from '../../trading/stops.js';
import { addsRiskTo, newsBreach } from './news-breach.js';
import { currenciesOf, type Currencies } from './news-rules.js';

/** Checks a trade against the news. The terminal is asked only while some symbol is barred. */
@Injectable()
export class NewsCheck {
  constructor(
    private readonly accounts: AccountsService,
    private readonly news: NewsCalendar,
  ) {}

  async breachBy(intent: TradeIntent, account: Account, limits: Limits): Promise<Breach | undefined> {
    const mayAddRisk =
      intent.kind === 'place' || intent.kind === 'modify' || (intent.kind === 'levels' && intent.sl !== undefined);
    if (!limits.news || !mayAddRisk) return undefined;
    const calendar = await this.news.of(account.workspaceId);
    if (!newsBreach(limits, calendar, undefined, Clock.nowMs())) return undefined;
    if (intent.kind !== 'place' && !(await this.addsRisk(intent, account))) return undefined;
    return newsBreach(limits, calendar, await this.currenciesOf(intent.symbol, account, limits), Clock.nowMs());
  }

  private async currenciesOf(name: string, account: Account, limits: Limits): Promise<Currencies> {
    const spec = await this.accounts.terminalOf(account).findSymbol(name).catch(unlessTerminalFailed);
    return currenciesOf(spec ?? { name }, limits);
  }

  /** True too if what it changes cannot be read. */
  private async addsRisk(change: IntentOf<'modify' | 'levels'>, account: Account): Promise<boolean> {
    const terminal = this.accounts.terminalOf(account);
    if (change.kind === 'modify') {
      const orders = await terminal.call('orders', {}).catch(unlessTerminalFailed);
      const order = orders?.find(({ ticket }) => ticket === change.order);
      return !order || addsRiskTo(order, change);
    }
    const positions = await terminal.call('positions', {}).catch(unlessTerminalFailed);
    const position = positions?.find(({ identifier }) => identifier === change.identifier);
    return !position || widensStop(position, change.sl);
  }
}
