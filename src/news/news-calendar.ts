import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Clock } from '../clock/clock.js';
import { Config } from '../platform/config.js';
import { Events, type Topic } from '../platform/events.js';
import { CalendarStore } from './calendar-store.js';
import { byTime, UNFETCHED, type Calendar } from './calendar.js';
import { FEED, type StoredCalendar } from './stored-calendar.entity.js';

/** The workspace is null for the feed, which changes the calendars of all. */
export const NEWS_CHANGED: Topic<{ workspace: string | null }> = { name: 'news_changed' };

/** In case a process died between storing a change and publishing it, and no other noticed. */
const TRUSTED_FOR_MS = 60_000;
const MAX_EVENTS_HELD = 200_000;

interface Copy {
  own: StoredCalendar | null;
  feed: StoredCalendar | null;
  calendar: Calendar;
  /** `NewsCalendar.doubts` and the monotonic time, both from before it was read. */
  doubts: number;
  checkedAtMs: number;
}

/** Each workspace's calendar, from memory. MySQL is asked only when a copy may be behind. */
@Injectable()
export class NewsCalendar implements OnModuleInit {
  private readonly copies = new LRUCache<string, Copy>({
    maxSize: MAX_EVENTS_HELD,
    sizeCalculation: ({ calendar }) => calendar.events.length + 10,
  });
  /** Counts the times that some calendar changed or may have. A read that one of them overtook is not trusted again. */
  private doubts = 0;

  constructor(
    private readonly store: CalendarStore,
    private readonly events: Events,
    @Inject(Config) private readonly config: Config,
  ) {}

  onModuleInit(): void {
    const doubt = () => (this.doubts += 1);
    this.events.on(NEWS_CHANGED, doubt);
    this.events.onPossibleLoss(doubt);
  }

  /** It is the same object for as long as nothing changes. */
  async of(workspace: string): Promise<Calendar> {
    const known = this.copies.get(workspace);
    const [doubts, checkedAtMs] = [this.doubts, Clock.monotonicMs()];
    if (known?.doubts === doubts && checkedAtMs - known.checkedAtMs < TRUSTED_FOR_MS) return known.calendar;

    const revisions = await this.store.revisions(this.config.NEWS_FEED_URL ? [workspace, FEED] : [workspace]);
    const latest = async (id: string, held: StoredCalendar | null = null) =>
      held?.revision === revisions.get(id) ? held : revisions.has(id) ? this.store.find(id) : null;
    const [own, feed] = await Promise.all([latest(workspace, known?.own), latest(FEED, known?.feed)]);
    const calendar = known?.own === own && known.feed === feed ? known.calendar : this.join(own, feed);
    this.copies.set(workspace, { own, feed, calendar, doubts, checkedAtMs });
    return calendar;
  }

  private join(own: StoredCalendar | null, feed: StoredCalendar | null): Calendar {
    const rows = [own, feed].filter((row) => row !== null);
    return {
      events: rows.flatMap(({ events }) => events).sort(byTime),
      complete: rows.flatMap(({ complete }) => complete),
      feed: this.config.NEWS_FEED_URL ? { ...(feed?.feed ?? UNFETCHED), complete: feed?.complete ?? [] } : null,
    };
  }
}
