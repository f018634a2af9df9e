import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { tradingDay } from '../../guard/calendar.js';
import { bearsOn, currenciesOf, newsWindows } from '../../guard/news/news-rules.js';
import { RequestQuota } from '../../guard/requests/request-quota.js';
import { spareRequests, trailingResumesAtMs } from '../../guard/requests/request-use.js';
import { NewsCalendar } from '../../news/news-calendar.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { toUtcMs } from '../../trading/broker-time.js';
import type { Position } from '../../trading/records.js';
import type { Wait } from './waits.js';

/** The broker's clock is never quite the gateway's, and a firm goes by the broker's. */
const CLOCK_MARGIN_MS = 1000;
/** A request that is made just before a news window would reach the broker within it. */
const SENDING_MS = 2000;

/** What `max_requests_per_day` leaves for the stop moves of an account's plans. */
export interface StopMoves {
  left: number;
  /** Until then trailing stops are ahead of their share of the day. */
  trailsFromMs: number;
  dayEndMs: number;
}

/** Reads which of an account's limits hold its exit plans back. It costs nothing where the account has none of them. */
@Injectable()
export class PlanWaits {
  constructor(
    private readonly calendar: NewsCalendar,
    private readonly quota: RequestQuota,
  ) {}

  /** The waits of the position's rungs and stop moves. */
  async ofPosition(account: Account, terminal: RemoteTerminal, position: Position): Promise<Wait[]> {
    const waits: Wait[] = [
      { reason: 'min_hold_seconds', untilMs: await oldEnoughAtMs(account, terminal, position) },
      { reason: 'news', untilMs: await this.newsEndsAtMs(account, terminal, position) },
    ];
    return waits.filter(({ untilMs }) => untilMs > Clock.nowMs());
  }

  /** Undefined without the limit. */
  async stopMoves(account: Account): Promise<StopMoves | undefined> {
    const use = await this.quota.useOf(account);
    if (!use) return undefined;
    const day = tradingDay(account.limits ?? {}, Clock.nowMs());
    return { left: spareRequests(use), trailsFromMs: trailingResumesAtMs(use, day), dayEndMs: day.endMs };
  }

  private async newsEndsAtMs({ workspaceId, limits }: Account, terminal: RemoteTerminal, { symbol }: Position) {
    if (!limits?.news) return 0;
    const calendar = await this.calendar.of(workspaceId);
    const nowMs = Clock.nowMs();
    // Also under `flatten`, which leaves a position open once the window has begun.
    const windows = newsWindows(limits, calendar, nowMs, nowMs + SENDING_MS);
    if (windows.length === 0) return 0;
    const currencies = currenciesOf(await terminal.call('symbol', { symbol }), limits);
    return Math.max(0, ...windows.filter((window) => bearsOn(window, currencies)).map(({ toMs }) => toMs));
  }
}

async function oldEnoughAtMs({ limits }: Account, terminal: RemoteTerminal, { symbol, time_msc }: Position) {
  if (!limits?.min_hold_seconds) return 0;
  // Until the broker's clock is measured, only its last price says what time it is there.
  const openedMs = terminal.clock
    ? toUtcMs(time_msc, terminal.clock)
    : Clock.nowMs() - ((await terminal.call('tick', { symbol })).time_msc - time_msc);
  return openedMs + limits.min_hold_seconds * 1000 + CLOCK_MARGIN_MS;
}
