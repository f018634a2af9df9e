import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { RiskPricing, type Pricer } from '../../market/risk-pricing.service.js';
import { NewsCalendar } from '../../news/news-calendar.js';
import { PendingRequests } from '../../orders/requests/pending-requests.js';
import { LAG_MS } from '../../orders/settlement/order-location.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { toUtcMs } from '../../trading/broker-time.js';
import { sum } from '../../trading/grid.js';
import type { Limits } from '../../trading/limits.js';
import type { Ticket } from '../../trading/records.js';
import { tagOf } from '../../trading/tag.js';
import { tradingDay } from '../calendar.js';
import { ConductChecks } from '../checks/conduct-checks.js';
import { Guard } from '../checks/guard.service.js';
import { manualTradesOn, needsDeals, type ManualTrade } from './authorship.js';
import type { WatchedTrades } from './manual-record.entity.js';
import type { Remedy } from './manual-response.js';
import type { SeenTrade } from './seen-trades.js';
import { judgeManual, type Circumstances, type Verdict } from './verdict.js';

const NEW_FOR_MS = 10_000;

export type Guarded = Account & { limits: Limits };

/** Reads what it takes to tell who made a trade, and whether it broke a limit. */
@Injectable()
export class ManualJudge {
  constructor(
    private readonly accounts: AccountsService,
    private readonly requests: PendingRequests,
    private readonly guard: Guard,
    private readonly conduct: ConductChecks,
    private readonly news: NewsCalendar,
    private readonly pricing: RiskPricing,
  ) {}

  /** What was done in MT5 among these changes, oldest first, and the changes of which that cannot be told yet. */
  async attribute(account: Account, changed: SeenTrade[], { seen, seenAtMs }: WatchedTrades, isNetting: boolean) {
    const terminal = this.accounts.terminalOf(account);
    const trades: ManualTrade[] = [];
    const unclear: Ticket[] = [];
    for (const now of changed) {
      const query = { position: now.ticket };
      const read = () => terminal.call('historyDeals', { query }).catch(unlessTerminalFailed);
      const deals = (needsDeals(seen[now.ticket], now, isNetting) ? await read() : undefined) ?? [];
      // Read after the terminal, so that any request that can have made the change is among them.
      const tickets = [now.ticket, ...deals.map(({ order }) => order)];
      const requests = await this.requests.thatMayHaveMade(account.id, tickets, seenAtMs - LAG_MS);
      const found = manualTradesOn(now, { seen, isNetting, requests, deals });
      if (found === 'unclear') unclear.push(now.ticket);
      else trades.push(...found);
    }
    const timeOf = (trade: ManualTrade) => (trade.kind === 'entry' ? trade.madeMsc : Number.MAX_SAFE_INTEGER);
    return { trades: trades.sort((a, b) => timeOf(a) - timeOf(b)), unclear };
  }

  /** MT5 does not record when a stop or an order was moved, so a change counts as made now. */
  madeMs(account: Account, trade: ManualTrade): number {
    const { clock } = this.accounts.terminalOf(account);
    return Math.min(Clock.nowMs(), trade.kind === 'entry' && clock ? toUtcMs(trade.madeMsc, clock) : Infinity);
  }

  async judge(account: Guarded, trade: ManualTrade, { remedies, entries }: WatchedTrades): Promise<Verdict> {
    const { limits } = account;
    const { symbol } = trade.on;
    const madeMs = this.madeMs(account, trade);
    const snapshot = await this.guard.snapshot(account, limits, symbol);
    const laterDeals = await this.dealsAfter(account, trade);
    let pricing: Promise<Pricer> | undefined;
    const pricer = () => (pricing ??= this.pricing.pricerFor(account, symbol, snapshot.specs));

    const { startMs } = tradingDay(limits, madeMs);
    const ownLater = new Set(
      laterDeals.filter(({ entry, comment }) => entry !== 'out' && tagOf(comment)).map(({ order }) => order),
    );
    const own = snapshot.inFlight.dayStartMs === startMs ? Math.max(0, snapshot.inFlight.entries - ownLater.size) : 0;
    const entriesBefore = own + (entries.dayStartMs === startMs ? entries.count : 0);
    const closing = lotsClosing(remedies);
    const judgeSide: Circumstances['judgeSide'] = (intent, then) => this.conduct.judgeSide(account, intent, then);
    const calendar = limits.news && (await this.news.of(account.workspaceId));
    return judgeManual(trade, {
      limits,
      snapshot,
      pricer,
      judgeSide,
      calendar,
      madeMs,
      laterDeals,
      closing,
      entriesBefore,
    });
  }

  private async dealsAfter(account: Account, trade: ManualTrade) {
    if (trade.kind !== 'entry') return [];
    const read = this.accounts.terminalOf(account).historyFrom('historyDeals', Math.floor(trade.madeMsc / 1000));
    // A new trade is judged even while history cannot be read. An older one waits for it.
    const isNew = !hasElapsed(this.madeMs(account, trade), NEW_FOR_MS);
    const deals = (await (isNew ? read.catch(unlessTerminalFailed) : read)) ?? [];
    return deals.filter(({ order, time_msc }) => time_msc > trade.madeMsc && order !== trade.order);
  }
}

export const lotsOfTrade = (trade: ManualTrade) => (trade.kind === 'entry' ? trade.lots : trade.on.lots);

export function lotsClosing(remedies: readonly Remedy[]): Map<Ticket, number> {
  const closing = new Map<Ticket, number>();
  for (const { trade } of remedies.filter(({ step }) => step === 'close'))
    closing.set(trade.on.ticket, sum([closing.get(trade.on.ticket) ?? 0, lotsOfTrade(trade)]));
  return closing;
}
