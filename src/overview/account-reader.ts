import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { CACHE_CLOCK } from '../clock/clock.js';
import type { AccountSnapshot } from '../guard/checks/account-snapshot.js';
import { tradingDay } from '../guard/calendar.js';
import { atReset } from '../guard/status/at-reset.js';
import type { Usage } from '../guard/status/entry-bars.js';
import type { RiskStatus } from '../guard/status/risk-status.dto.js';
import { RiskStatusService } from '../guard/status/risk-status.service.js';
import { isUnexplained } from '../guard/losses/reconciling.js';
import { PulledOrders } from '../orders/pulled/pulled-orders.js';
import { Log } from '../platform/log.js';
import { sha256 } from '../platform/secrets.js';
import { TerminalFailure, unlessTerminalFailed } from '../protocol/failure.js';
import { difference, roundMoney } from '../trading/grid.js';
import { LOSS_RULES } from '../trading/limits.js';
import type { AccountInfo, Deal, PendingOrder, Position } from '../trading/records.js';
import { dayResult, heldOvernight, openProfitOf, openProfitThen } from './day-result.js';
import { EquityService } from './equity.service.js';
import type { Day, Funds, Live } from './standings.dto.js';

/** History trails the balance, so deals that were read for these figures are still read again after this. */
const DEALS_KEPT_MS = 10_000;
const MAX_DEALS_KEPT = 200_000;

/** The oldest first. */
export interface OpenTrades {
  positions: Position[];
  orders: PendingOrder[];
}

export interface Reading {
  funds: Funds;
  /** Only from a terminal that is connected. */
  now?: {
    live: Live;
    open: OpenTrades;
    usage: Usage;
    outlook: Pick<RiskStatus, 'progress' | 'at_reset'>;
    isMeasured: boolean;
  };
}

/** Reads one account for the overview. */
@Injectable()
export class AccountReader {
  private readonly deals = new LRUCache<string, Deal[]>({
    maxSize: MAX_DEALS_KEPT,
    sizeCalculation: (deals) => deals.length + 1,
    ttl: DEALS_KEPT_MS,
    perf: CACHE_CLOCK,
  });

  constructor(
    private readonly accounts: AccountsService,
    private readonly risk: RiskStatusService,
    private readonly equity: EquityService,
    private readonly pulled: PulledOrders,
    @Inject(Log) private readonly log: Log,
  ) {}

  /** Undefined if it cannot be read. It never fails, since one account's trouble is only its own. */
  async read(account: Account): Promise<Reading | undefined> {
    try {
      return await (this.accounts.terminalOf(account).isConnected ? this.fresh(account) : this.lastKnown(account));
    } catch (err) {
      if (!(err instanceof TerminalFailure))
        this.log.warn({ err, account: account.id }, 'An account could not be read');
      return undefined;
    }
  }

  private async fresh(account: Account): Promise<Reading> {
    const { snapshot, usage } = await this.risk.measure(account);
    const { info, positions, nowMs } = snapshot;
    const { news, blackouts, trading_hours } = account.limits ?? {};
    const mayPull = news ?? blackouts ?? trading_hours;
    const orders = mayPull ? await this.pulled.addTo(account.id, snapshot.orders) : snapshot.orders;
    const live = {
      gauges: usage.gauges,
      open_risk: usage.open_risk,
      day: (await this.dayOf(account, snapshot).catch(unlessTerminalFailed)) ?? null,
      open_profit: roundMoney(openProfitOf(info), info.currency_digits),
      positions: positions.length,
      orders: orders.length,
    };
    const isMeasured =
      LOSS_RULES.every((rule) => !account.limits?.[rule] || usage.gauges[rule]) &&
      snapshot.progress !== null &&
      !isUnexplained(account.lossRecord, nowMs);
    const open = {
      positions: positions.toSorted((a, b) => a.time_msc - b.time_msc),
      orders: orders.toSorted((a, b) => a.time_setup_msc - b.time_setup_msc),
    };
    const outlook = { progress: snapshot.progress, at_reset: atReset(account, snapshot) };
    return { funds: fundsOf(info, nowMs), now: { live, open, usage, outlook, isMeasured } };
  }

  private async lastKnown(account: Account): Promise<Reading | undefined> {
    const { info, readAtMs } = await this.accounts.terminalOf(account).call('report', {});
    return info && readAtMs ? { funds: fundsOf(info, readAtMs) } : undefined;
  }

  private async dayOf(account: Account, snapshot: AccountSnapshot): Promise<Day | undefined> {
    const { info, positions, nowMs } = snapshot;
    const terminal = this.accounts.terminalOf(account);
    // Until the broker's clock is measured, nobody can tell which of its deals are today's.
    if (!terminal.clock) return undefined;
    const { startMs } = tradingDay(account.limits ?? {}, nowMs);
    const held = positions.map(({ identifier, volume }) => [identifier, volume]);
    const key = sha256(JSON.stringify([account.id, startMs, info.balance, info.credit, held]));
    const today = this.deals.get(key) ?? (await terminal.historySince('historyDeals', startMs));
    if (!this.deals.has(key)) this.deals.set(key, today);
    const carried = heldOvernight(positions, today) ? await this.carriedInto(startMs, account, info, today) : 0;
    return { began_at: new Date(startMs).toISOString(), ...dayResult(info, today, carried) };
  }

  /** The open profit that the day began with: the guard's own figure where it has one, so that the two agree. */
  private async carriedInto(startMs: number, { id, lossRecord }: Account, { credit }: AccountInfo, today: Deal[]) {
    if (lossRecord?.day.startMs === startMs) return difference(lossRecord.day.equity, lossRecord.day.balance);
    const sample = await this.equity.lastBefore(id, startMs);
    return sample ? openProfitThen(sample, credit, today) : null;
  }
}

function fundsOf({ currency, trade_mode, balance, equity }: AccountInfo, atMs: number): Funds {
  return { as_of: new Date(atMs).toISOString(), currency, trade_mode, balance, equity };
}
