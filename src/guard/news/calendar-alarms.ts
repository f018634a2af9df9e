/** What a workspace's owners must be told of its calendar. Pure. */
import { completeUntilMs, isAtLeast, isSameRelease, lastCompleteMs, type Calendar } from '../../news/calendar.js';
import { describeEvent, MEND_CALENDAR } from '../../trading/news-wording.js';
import type { Limits } from '../../trading/limits.js';
import { outOfDateWindow, runsOutAtMs } from './news-rules.js';

/** Short enough that a feed which works has the next week by then. */
export const WARN_AHEAD_MS = 6 * 3_600_000;
const MAX_EVENTS_NAMED = 4;

export interface CalendarAlarm {
  reason: 'calendar_out_of_date' | 'calendar_running_out' | 'event_undated';
  /** Tells this alarm from a later one with the same reason. */
  about: string;
  message: string;
}

/** `limits` are those of all the workspace's accounts. */
export function calendarAlarms(limits: readonly Limits[], calendar: Calendar, nowMs: number): CalendarAlarm[] {
  const together = { news: limits.flatMap(({ news = [] }) => news) };
  const { feed } = calendar;
  const awaitsFirstFetch = feed?.fetchedAtMs === null && feed.problem === null;
  if (together.news.length === 0 || awaitsFirstFetch) return [];
  return [ofItsEnd(together, calendar, nowMs), ofUndated(together, calendar)].filter((alarm) => alarm !== undefined);
}

function ofItsEnd(limits: Limits, calendar: Calendar, nowMs: number): CalendarAlarm | undefined {
  const endMs = runsOutAtMs(limits, calendar, nowMs);
  if (endMs - nowMs > WARN_AHEAD_MS) return undefined;
  const cure = [calendar.feed?.problem, MEND_CALENDAR].filter(Boolean).join(' ');
  const about = String(completeUntilMs(calendar, nowMs) ?? lastCompleteMs(calendar, nowMs));
  const pulls = outOfDateWindow(limits, calendar, nowMs)
    ? ' Rules that take pending orders off keep them off meanwhile.'
    : '';
  if (endMs <= nowMs) {
    const message = `The news calendar is out of date, so accounts with a news rule open nothing.${pulls} ${cure}`;
    return { reason: 'calendar_out_of_date', about, message };
  }
  const message = `The news calendar is running out. From ${new Date(endMs).toISOString()}, accounts with a news rule will open nothing.${pulls} ${cure}`;
  return { reason: 'calendar_running_out', about, message };
}

/** One that someone has added by hand, under the same title, needs no more attention. */
function ofUndated({ news = [] }: Limits, { feed, events }: Calendar): CalendarAlarm | undefined {
  const weekStartMs = Math.max(...(feed?.complete ?? []).map(({ fromMs }) => fromMs));
  const added = events.filter(({ source, atMs }) => source !== 'feed' && atMs >= weekStartMs);
  const missing = (feed?.undated ?? [])
    .filter((undated) => news.some(({ impact }) => isAtLeast(impact, undated)))
    .filter((undated) => !added.some((event) => isSameRelease(event, undated)))
    .map(describeEvent);
  if (missing.length === 0) return undefined;
  const more = missing.length > MAX_EVENTS_NAMED ? ` and ${missing.length - MAX_EVENTS_NAMED} more` : '';
  return {
    reason: 'event_undated',
    about: missing.join(),
    message: `The news feed gives no date for ${missing.slice(0, MAX_EVENTS_NAMED).join(', ')}${more}. Nothing is barred around an event without one. Find out its time, and add it by hand under the same title.`,
  };
}
