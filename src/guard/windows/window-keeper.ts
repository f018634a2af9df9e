import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import {
  ConsumesFeed,
  INTEREST_CHANGED,
  type FeedConsumer,
  type Interest,
  type LiveAccount,
} from '../../feed/consumer.js';
import { NEWS_CHANGED, NewsCalendar } from '../../news/news-calendar.js';
import { PulledOrderStore } from '../../orders/pulled/pulled-order-store.js';
import type { PulledOrder } from '../../orders/pulled/pulled-order.entity.js';
import { ExitPriority } from '../../orders/sending/exit-priority.js';
import { Events } from '../../platform/events.js';
import { clockWindows } from '../calendar.js';
import { LEAD_MS, type ClosedWindow } from '../closed-window.js';
import { GuardedAccounts, LIMITS_SET } from '../guarded-accounts.js';
import { bearsOn, currenciesOf, newsWindows, outOfDateWindow, type Currencies } from '../news/news-rules.js';
import { Flattener } from './flattener.js';
import { OrderPuller } from './order-puller.js';
import { OrderRestorer } from './order-restorer.js';
import { nextChangeMs } from './treatment.js';
import type { WindowReview } from './window-review.js';

const CONSUMER = 'Keeping closed windows';
const DAY_MS = 86_400_000;
/** An account is followed from this long before a window is acted on, which is more than the time between two `interests`. */
const FOLLOW_AHEAD_MS = 60_000;
/** Longer than any time outside the trading hours. */
const MAX_LOOK_BACK_MS = 8 * DAY_MS;
/** In case the feed misses a change. */
const AT_REST_MS = 60_000;

/** Does to an account's orders and positions what its news rules, blackouts, trading hours and weekend ask. */
@Injectable()
export class WindowKeeper implements FeedConsumer<ClosedWindow[]>, OnModuleInit {
  /** Orders are pulled only while a window is near. So once none is near and none is off, MySQL need not be asked. */
  private mayHavePulled = true;

  constructor(
    private readonly accounts: AccountsService,
    private readonly guarded: GuardedAccounts,
    private readonly calendar: NewsCalendar,
    private readonly store: PulledOrderStore,
    private readonly exitPriority: ExitPriority,
    private readonly puller: OrderPuller,
    private readonly restorer: OrderRestorer,
    private readonly flattener: Flattener,
    private readonly events: Events,
  ) {}

  onModuleInit(): void {
    this.events.on(NEWS_CHANGED, () => this.events.publish(INTEREST_CHANGED, { consumer: CONSUMER }));
  }

  /** The windows are the interest's data only so that a change of them leads to a call. */
  async interests(only?: readonly string[]): Promise<Interest<ClosedWindow[]>[]> {
    const nowMs = Clock.nowMs();
    const wanted = new Map<string, ClosedWindow[]>();
    for (const account of await this.guarded.list(only)) {
      const near = await this.windowsOf(account, nowMs, nowMs + LEAD_MS + FOLLOW_AHEAD_MS);
      if (near.some(({ action }) => action !== 'bar_entries')) wanted.set(account.id, near);
    }
    const isAnyNear = wanted.size > 0;
    const withPulled = this.mayHavePulled || isAnyNear ? await this.store.accountsWithUnended() : [];
    this.mayHavePulled = isAnyNear || withPulled.length > 0 || (only !== undefined && this.mayHavePulled);
    for (const id of withPulled) if (!wanted.has(id) && (only?.includes(id) ?? true)) wanted.set(id, []);
    return [...wanted].map(([account, data]) => ({ account, data }));
  }

  @ConsumesFeed({ name: CONSUMER, on: ['trades'], rereadOn: [LIMITS_SET] })
  async keep({ id }: LiveAccount): Promise<number | undefined> {
    const [account, unended] = await Promise.all([this.accounts.find(id), this.store.onAccount(id)]);
    if (!account) return undefined;
    const startedMs = Clock.nowMs();
    const review = await this.reviewOf(account, unended);
    const listed = await this.exitPriority.read(account, (terminal) => terminal.call('orders', {}));
    // Orders first, or one could fill behind the closes.
    const pausesMs = [
      await this.puller.pull(review, listed),
      await this.flattener.flatten(review),
      await this.restorer.follow(review, unended, listed),
    ];
    return Math.max(0, Math.min(AT_REST_MS, nextChangeMs(review.windows, startedMs) - Clock.nowMs(), ...pausesMs));
  }

  private async reviewOf(account: Account, unended: readonly PulledOrder[]): Promise<WindowReview> {
    const nowMs = Clock.nowMs();
    const earliestMs = Math.min(nowMs, ...unended.map(({ pulledAt }) => pulledAt.getTime()));
    const windows = await this.windowsOf(account, Math.max(earliestMs, nowMs - MAX_LOOK_BACK_MS), nowMs + DAY_MS);
    const terminal = this.accounts.terminalOf(account);
    const currencies = new Map<string, Currencies>();
    const windowsOn = async (name: string) => {
      if (!currencies.has(name) && windows.some(({ currency }) => currency !== undefined))
        currencies.set(name, currenciesOf((await terminal.findSymbol(name)) ?? { name }, account.limits ?? {}));
      return windows.filter((window) => bearsOn(window, currencies.get(name)));
    };
    return { account, terminal, windows, windowsOn };
  }

  private async windowsOf(
    { limits, workspaceId }: Pick<Account, 'limits' | 'workspaceId'>,
    fromMs: number,
    toMs: number,
  ): Promise<ClosedWindow[]> {
    if (!limits) return [];
    const windows = clockWindows(limits, fromMs, toMs);
    if (!limits.news) return windows;
    const calendar = await this.calendar.of(workspaceId);
    const outOfDate = outOfDateWindow(limits, calendar, Clock.nowMs());
    if (outOfDate && outOfDate.fromMs <= toMs) windows.push(outOfDate);
    return [...windows, ...newsWindows(limits, calendar, fromMs, toMs)].sort((a, b) => a.fromMs - b.fromMs);
  }
}
