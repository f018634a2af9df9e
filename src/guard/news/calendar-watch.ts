import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { NEWS_CHANGED, NewsCalendar } from '../../news/news-calendar.js';
import { Notices, onceEvery } from '../../platform/notices.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import type { Limits } from '../../trading/limits.js';
import { GuardedAccounts, LIMITS_SET } from '../guarded-accounts.js';
import { calendarAlarms } from './calendar-alarms.js';

const REMIND_EVERY_MS = 86_400_000;

/** Tells a workspace with a news rule when its calendar is running out, has run out, or lacks an event's date. */
@Injectable()
export class CalendarWatch {
  constructor(
    private readonly accounts: GuardedAccounts,
    private readonly news: NewsCalendar,
    private readonly notices: Notices,
  ) {}

  @Recurring({
    name: 'Checking that news calendars are up to date',
    everyMs: 60_000,
    idleMs: 3_600_000,
    wakeOn: [LIMITS_SET, NEWS_CHANGED],
    oncePerCluster: true,
  })
  async check(): Promise<'idle' | undefined> {
    const ruled = new Map<string, Limits[]>();
    for (const { workspaceId, limits } of await this.accounts.list()) {
      if (limits.news) ruled.set(workspaceId, [...(ruled.get(workspaceId) ?? []), limits]);
    }
    for (const [workspaceId, limits] of ruled) {
      for (const { reason, about, message } of calendarAlarms(limits, await this.news.of(workspaceId), Clock.nowMs())) {
        const subject = onceEvery(REMIND_EVERY_MS, workspaceId, reason, about);
        const facts = { reason };
        await this.notices.tellIfNew({ workspaceId, accountId: null, kind: 'news_calendar', subject, message, facts });
      }
    }
    return ruled.size === 0 ? 'idle' : undefined;
  }
}
