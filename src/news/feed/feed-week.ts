/** What an answer of the weekly feed does to the stored calendar. Pure, but for the ids of new events. */
import { newId } from '../../platform/ids.js';
import {
  ALL_CURRENCIES,
  byTime,
  endOf,
  isSameRelease,
  KEPT_FOR_MS,
  MAX_EVENTS,
  weekOf,
  type Announcement,
  type NewsEvent,
  type Span,
  type UndatedEvent,
} from '../calendar.js';
import { readCurrency, readImpact, readTitle } from '../reading/cells.js';
import { MomentReader } from '../reading/moments.js';
import { rowsOfJson, type Row } from '../reading/rows.js';
import { readDateAndTime } from '../reading/written-time.js';
import type { Contents } from '../stored-calendar.entity.js';

/** The feed's week runs from Sunday to Saturday here. */
const FEED_ZONE = 'America/New_York';
const HOUR_MS = 3_600_000;
/** Events are added and moved during a week, so an answer is relied on for no longer than this. */
const FRESH_FOR_MS = 48 * HOUR_MS;
/** The next week is only published once it has begun. This leaves time to fetch it, and ends before markets open. */
const TURN_OF_WEEK_MS = 12 * HOUR_MS;
const MAX_UNDATED = 50;

export interface FeedWeek {
  week: Span;
  events: Announcement[];
  undated: UndatedEvent[];
}

/** Returns why the answer cannot be used, as a sentence, if it cannot. */
export function readFeedWeek(body: string, nowMs: number): FeedWeek | string {
  const rows = rowsOfJson(body);
  if (!rows) return 'The news feed answered with something other than a calendar, as it does when asked too often.';
  if (rows.length > MAX_EVENTS) return `The news feed answered with more than ${MAX_EVENTS} events.`;
  const reader = new MomentReader();
  const [events, undated]: [Announcement[], UndatedEvent[]] = [[], []];
  for (const row of rows) {
    const written = readDateAndTime(row.date, row.time);
    const moment = written && reader.read(written, FEED_ZONE);
    if (moment && 'atMs' in moment) events.push({ ...moment, ...factsOf(row) });
    else if (row.title) undated.push(factsOf(row));
  }

  // The middle one, so that a stray date does not decide which week this is.
  const middle = events.sort(byTime)[events.length >>> 1];
  if (!middle) return 'The news feed answered with no event that has a date.';
  if (!rows.some(({ impact }) => readImpact(impact))) return 'The news feed answered with no impact that is known.';
  const week = weekOf(middle.atMs, FEED_ZONE);
  if (week.toMs <= nowMs) return 'The news feed still lists a week that is over.';
  if (week.fromMs > nowMs + FRESH_FOR_MS) return 'The news feed lists a week that is far ahead.';
  return { week, events, undated };
}

/** An event whose currency is not known counts for all. An impact that is not known counts as low. */
function factsOf({ currency, impact, title }: Row): UndatedEvent {
  return {
    currency: readCurrency(currency) ?? ALL_CURRENCIES,
    impact: readImpact(impact) ?? 'low',
    title: readTitle(title) || 'Untitled',
  };
}

/**
 * The answer replaces its own week, so an event that has moved is gone from its old time. The weeks before it stay,
 * since a window can last into the next. An event that has lost its date keeps the one it had.
 */
export function withFeedWeek(
  before: Contents,
  { week, events, undated }: FeedWeek,
  nowMs: number,
): Pick<Contents, 'events' | 'complete'> & { undated: UndatedEvent[] } {
  const isListed = (event: Announcement) =>
    events.some((each) => each.atMs === event.atMs && isSameRelease(each, event));
  const unlisted = before.events.filter((event) => endOf(event) > nowMs - KEPT_FOR_MS && !isListed(event));
  const earlier = unlisted.filter(({ atMs }) => atMs < week.fromMs);
  const lostDate = unlisted.filter(
    (event) => event.atMs >= week.fromMs && undated.some((each) => isSameRelease(each, event)),
  );
  const listed = events.map((event): NewsEvent => ({ ...event, id: newId('evt'), source: 'feed' }));
  return {
    events: [...earlier, ...lostDate, ...listed].sort(byTime),
    complete: [
      ...before.complete.filter(({ fromMs, toMs }) => fromMs < week.fromMs && toMs > nowMs),
      { fromMs: week.fromMs, toMs: Math.min(week.toMs + TURN_OF_WEEK_MS, nowMs + FRESH_FOR_MS) },
    ],
    undated: undated
      .filter((event) => !lostDate.some((each) => isSameRelease(each, event)))
      .sort((a, b) => Number(b.impact === 'high') - Number(a.impact === 'high'))
      .slice(0, MAX_UNDATED),
  };
}
