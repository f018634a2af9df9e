/** The coming events, as `get_news` shows them. Pure. */
import { isoTime, isoTimeOrNull } from '../../platform/api/iso-time.js';
import { completeUntilMs, endOf, eventsBetween, isAtLeast, type Calendar } from '../../news/calendar.js';
import { eventView } from '../../news/news.dto.js';
import type { Limits } from '../../trading/limits.js';
import { MEND_CALENDAR } from '../../trading/news-wording.js';
import type { NewsList, NewsQuery } from './news-list.dto.js';
import { bearsOn, isOutOfDate, windowAround, type Currencies } from './news-rules.js';

const DAY_MS = 86_400_000;
const JUST_PAST_MS = 3_600_000;

/** An event stays listed for an hour, or for as long as it bars entries. */
export function newsList(
  calendar: Calendar,
  { impact, currency, days, limit }: NewsQuery,
  { limits = {}, currencies }: { limits?: Limits; currencies?: Currencies },
  nowMs: number,
): NewsList {
  const isAsked = (event: Parameters<typeof isAtLeast>[1] & { currency: string }) =>
    (!impact || isAtLeast(impact, event)) && bearsOn(event, currencies) && (!currency || bearsOn(event, [currency]));
  const found = eventsBetween(calendar, nowMs - DAY_MS, nowMs + days * DAY_MS)
    .filter(isAsked)
    .map((event) => ({ event, window: windowAround(limits, event) }))
    .filter(({ event, window }) => Math.max(endOf(event) + JUST_PAST_MS, window?.toMs ?? 0) > nowMs);
  const untilMs = completeUntilMs(calendar, nowMs);
  const isUpToDate = untilMs !== undefined && !isOutOfDate(limits, calendar, nowMs);
  const { feed } = calendar;
  return {
    up_to_date: isUpToDate,
    complete_until: isoTimeOrNull(untilMs),
    ...(!isUpToDate && { message: `The news calendar is out of date, so events may be missing. ${MEND_CALENDAR}` }),
    events: found.slice(0, limit).map(({ event, window }) => ({
      ...eventView(event),
      ...(window && { entries_barred: { from: isoTime(window.fromMs), to: isoTime(window.toMs) } }),
    })),
    more: Math.max(0, found.length - limit),
    feed: feed && {
      fetched_at: isoTimeOrNull(feed.fetchedAtMs),
      problem: feed.problem,
      undated: feed.undated.filter(isAsked),
    },
  };
}
