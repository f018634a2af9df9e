import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import {
  ConsumesFeed,
  type FeedConsumer,
  type Interest,
  type LiveAccount,
  type PushedQuote,
} from '../../feed/consumer.js';
import { KILL_SWITCH_SET } from '../../kill-switch/kill-switch.service.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { Terminals } from '../../terminal/terminals.js';
import type { Deal } from '../../trading/records.js';
import { openProfit, readBid, type Gauge, type WatchedGauge } from '../gauge.js';
import { TriggerRunner } from '../trigger-runner.js';
import { TRIGGERS_CHANGED, TriggerStore } from '../trigger-store.js';
import { AccountWatch } from './account-watch.js';

const MAX_ACCOUNTS = 100_000;
/** A value that stands still is noted this often, which tells it from one that nobody was watching. */
const QUIET_MS = 2000;
/** A longer time without a value is a gap in watching. */
const MAX_GAP_MS = 10_000;
const REREAD_ON = [TRIGGERS_CHANGED, KILL_SWITCH_SET];

/** Holds one kind of gauge against the levels that triggers wait for. Only a crossing costs a query. */
@Injectable()
abstract class TriggerWatcher implements FeedConsumer<WatchedGauge[]> {
  protected abstract readonly watches: Gauge['watches'];
  private readonly accounts = new BoundedCache<string, AccountWatch>({ max: MAX_ACCOUNTS });
  private readonly startedAtMs = Clock.nowMs();

  constructor(
    protected readonly terminals: Terminals,
    private readonly store: TriggerStore,
    private readonly runner: TriggerRunner,
  ) {
    terminals.onChange((account) => {
      if (!terminals.find(account).isConnected) this.watchOf(account).interrupt(Clock.nowMs());
    });
  }

  async interests(only?: readonly string[]): Promise<Interest<WatchedGauge[]>[]> {
    const byAccount = await this.store.nearestLevels(this.watches, only);
    return [...byAccount].map(([account, data]) => ({
      account,
      symbols: this.watches === 'price' ? data.flatMap(({ symbol }) => symbol ?? []) : [],
      data,
    }));
  }

  protected watchOf(account: string): AccountWatch {
    const watch = this.accounts.get(account) ?? new AccountWatch(MAX_GAP_MS, this.startedAtMs);
    this.accounts.set(account, watch);
    return watch;
  }

  /** If it throws, the feed calls again in a second, and the crossings are still there. */
  protected async fire(account: string, { crossings }: AccountWatch): Promise<void> {
    if (crossings.length === 0) return;
    await this.runner.fireCrossed(account, crossings);
    crossings.length = 0;
  }
}

@Injectable()
export class PriceWatcher extends TriggerWatcher {
  protected readonly watches = 'price';

  @ConsumesFeed({ name: 'Price triggers', on: ['quotes'], everyQuote: true, rereadOn: REREAD_ON })
  async watch(live: LiveAccount, gauges: WatchedGauge[], _: readonly Deal[], pushed: readonly PushedQuote[]) {
    const [watch, nowMs] = [this.watchOf(live.id), Clock.nowMs()];
    const bySymbol = new Map(gauges.map((gauge) => [gauge.symbol, gauge]));
    for (const { symbol, tick, atMs } of pushed) {
      const gauge = bySymbol.get(symbol);
      const last = gauge && watch.lastReading(gauge, atMs);
      if (last && last.atMs <= atMs) watch.note(gauge, tick.bid, atMs);
    }

    const afterGap: [string, WatchedGauge][] = [];
    for (const [symbol, { tick }] of live.quotes) {
      const gauge = bySymbol.get(symbol);
      if (gauge && watch.lastReading(gauge, nowMs)) watch.note(gauge, tick.bid, nowMs);
      else if (gauge) afterGap.push([symbol, gauge]);
    }
    // The feed may still hold the quote from before the gap.
    for (const [symbol, gauge] of afterGap) {
      const bid = await readBid(this.terminals.find(live.id), symbol).catch(unlessTerminalFailed);
      if (bid !== undefined) watch.note(gauge, bid, Clock.nowMs());
    }
    await this.fire(live.id, watch);
    return QUIET_MS;
  }
}

@Injectable()
export class ProfitWatcher extends TriggerWatcher {
  protected readonly watches = 'profit';

  /** The feed tells that the equity has moved. Its positions have old profits, so they are read afresh. */
  @ConsumesFeed({ name: 'Profit triggers', on: ['figures'], rereadOn: REREAD_ON })
  async watch({ id }: LiveAccount, gauges: WatchedGauge[]) {
    // The time is taken first, so that a trigger made during the read is not judged by an older list.
    const [watch, nowMs] = [this.watchOf(id), Clock.nowMs()];
    const positions = await this.terminals.find(id).call('positions', {}).catch(unlessTerminalFailed);
    if (positions) for (const gauge of gauges) watch.note(gauge, openProfit(positions, gauge.symbol), nowMs);
    await this.fire(id, watch);
    return QUIET_MS;
  }
}
