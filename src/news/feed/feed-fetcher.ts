import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import { Events } from '../../platform/events.js';
import { Log } from '../../platform/log.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { CalendarStore } from '../calendar-store.js';
import { UNFETCHED, type FeedState } from '../calendar.js';
import { NEWS_CHANGED } from '../news-calendar.js';
import { FEED, type Contents } from '../stored-calendar.entity.js';
import { download } from './download.js';
import { readFeedWeek, withFeedWeek } from './feed-week.js';

const FETCH_EVERY_MS = 3_600_000;
/** The feed turns away whoever asks more than once in five minutes. */
const RETRY_AFTER_MS = 15 * 60_000;

/** Fetches `NEWS_FEED_URL` once an hour for the whole gateway. It is loaded only if that is set. */
@Injectable()
export class FeedFetcher {
  /** What MySQL last said, so that it is not asked each minute. */
  private dueAtMs = 0;

  constructor(
    private readonly store: CalendarStore,
    private readonly db: Database,
    private readonly events: Events,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  @Recurring({ name: 'Fetching the news feed', everyMs: 60_000, oncePerCluster: true })
  async fetchIfDue(stopping: AbortSignal): Promise<void> {
    const { NEWS_FEED_URL: url } = this.config;
    if (!url || Clock.nowMs() < this.dueAtMs || !(await this.takeTurn())) return;
    const answer = await download(url, stopping);
    if (stopping.aborted) return;

    const nowMs = Clock.nowMs();
    const week = 'body' in answer ? readFeedWeek(answer.body, nowMs) : answer.problem;
    const nextAfter = (waitMs: number) => nowMs + Math.max(waitMs, answer.retryAfterMs);
    await this.change((before, state) => {
      if (typeof week === 'string')
        return { feed: { ...state, problem: week, nextFetchAtMs: nextAfter(RETRY_AFTER_MS) } };
      const { undated, ...contents } = withFeedWeek(before, week, nowMs);
      return {
        ...contents,
        feed: { fetchedAtMs: nowMs, nextFetchAtMs: nextAfter(FETCH_EVERY_MS), problem: null, undated },
      };
    });
    if (typeof week === 'string') this.log.warn(`${week} The calendar stays as it was`);
    this.events.publish(NEWS_CHANGED, { workspace: null });
  }

  /** The next attempt's time is stored before this one is made, so neither a crash nor a second worker repeats it. */
  private async takeTurn(): Promise<boolean> {
    const { isDue } = await this.change((_before, state) => {
      const isDue = state.nextFetchAtMs <= Clock.nowMs();
      return { feed: isDue ? { ...state, nextFetchAtMs: Clock.nowMs() + RETRY_AFTER_MS } : state, isDue };
    });
    return isDue;
  }

  private async change<Changed extends Partial<Contents> & { feed: FeedState }>(
    change: (before: Contents, state: FeedState) => Changed,
  ): Promise<Changed> {
    const changed = await this.db.transaction((manager) =>
      this.store.change(manager, FEED, (before) => change(before, before.feed ?? UNFETCHED)),
    );
    this.dueAtMs = changed.feed.nextFetchAtMs;
    return changed;
  }
}
