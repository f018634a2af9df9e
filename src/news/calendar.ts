/** What is known of the news, and through when. Pure. */
import { DateTime, type Zone } from 'luxon';
import { IMPACTS } from '../trading/limits.js';

/** A holiday is shown, and bars nothing. */
export const EVENT_IMPACTS = [...IMPACTS, 'holiday'] as const;
export const SOURCES = ['hand', 'upload', 'feed'] as const;
/** In place of a currency, for an event that bears on every symbol. */
export const ALL_CURRENCIES = 'ALL';

export const MAX_EVENTS = 5000;
export const MAX_FILE_LENGTH = 500_000;
export const MAX_AHEAD_DAYS = 730;
export const KEPT_FOR_MS = 7 * 86_400_000;

export type EventImpact = (typeof EVENT_IMPACTS)[number];

export interface Moment {
  atMs: number;
  /** For an event whose day is known but not its time: the end of that day, which begins at `atMs`. */
  dayEndMs?: number;
}

/** An event as it is given, before it is stored. */
export interface Announcement extends Moment {
  currency: string;
  impact: EventImpact;
  /** Text from outside. */
  title: string;
}

export interface NewsEvent extends Announcement {
  id: string;
  source: (typeof SOURCES)[number];
}

/** An event that the feed lists without a date, so that no rule can act on it. */
export type UndatedEvent = Pick<Announcement, 'currency' | 'impact' | 'title'>;

export interface Span {
  fromMs: number;
  toMs: number;
}

export interface FeedState {
  /** When it last gave a usable week. */
  fetchedAtMs: number | null;
  nextFetchAtMs: number;
  /** Why the last attempt failed, as a sentence of our own. */
  problem: string | null;
  undated: UndatedEvent[];
}

/** One workspace's events, with the feed's. */
export interface Calendar {
  /** The earliest first. */
  events: readonly NewsEvent[];
  /** The times for which no event is missing. They may overlap. */
  complete: readonly Span[];
  /** Null while the feed is off. */
  feed: (FeedState & { complete: readonly Span[] }) | null;
}

export const UNFETCHED: FeedState = { fetchedAtMs: null, nextFetchAtMs: 0, problem: null, undated: [] };
export const EMPTY_CALENDAR: Calendar = { events: [], complete: [], feed: null };

const DAY_MS = 86_400_000;
/** The day of an event without a time has 25 hours when the clocks go back. */
const LONGEST_EVENT_MS = DAY_MS + 3_600_000;

export const endOf = ({ atMs, dayEndMs = atMs }: Moment) => dayEndMs;
export const byTime = (a: Announcement, b: Announcement) => a.atMs - b.atMs;

/** From Sunday to Saturday, as calendars are published. */
export function weekOf(atMs: number, zone: Zone | string): Span {
  const time = DateTime.fromMillis(atMs, { zone });
  const sunday = time.minus({ days: time.weekday % 7 }).startOf('day');
  return { fromMs: sunday.toMillis(), toMs: sunday.plus({ weeks: 1 }).startOf('day').toMillis() };
}

/** Earliest first, and with those that touch or overlap made one. */
export function joinSpans(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.filter(({ fromMs, toMs }) => fromMs < toMs).sort((a, b) => a.fromMs - b.fromMs)) {
    const last = joined.at(-1);
    if (last && span.fromMs <= last.toMs) last.toMs = Math.max(last.toMs, span.toMs);
    else joined.push({ ...span });
  }
  return joined;
}

/** Through when no event is missing, counted from now. Undefined if that does not even hold now. */
export function completeUntilMs({ complete }: Pick<Calendar, 'complete'>, nowMs: number): number | undefined {
  return joinSpans(complete).find(({ fromMs, toMs }) => fromMs <= nowMs && nowMs < toMs)?.toMs;
}

/** When it last ran out. Zero if it never has. */
export function lastCompleteMs({ complete }: Pick<Calendar, 'complete'>, nowMs: number): number {
  return Math.max(0, ...complete.map(({ toMs }) => toMs).filter((toMs) => toMs <= nowMs));
}

/** Both ends count. It searches by halves, since every entry asks and a calendar can hold a year. */
export function eventsBetween({ events }: Pick<Calendar, 'events'>, fromMs: number, toMs: number): NewsEvent[] {
  const countUpTo = (atMs: number) => {
    let [low, high] = [0, events.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((events[middle]?.atMs ?? Infinity) <= atMs) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return events.slice(countUpTo(fromMs - LONGEST_EVENT_MS), countUpTo(toMs)).filter((event) => endOf(event) >= fromMs);
}

export function isAtLeast(least: (typeof IMPACTS)[number], { impact }: Pick<Announcement, 'impact'>): boolean {
  return impact !== 'holiday' && IMPACTS.indexOf(impact) >= IMPACTS.indexOf(least);
}

/** Calendars give an event no id, so it is known by its currency and title. */
export const releaseOf = ({ currency, title }: UndatedEvent) => `${currency} ${title.toLowerCase()}`;
export const isSameRelease = (a: UndatedEvent, b: UndatedEvent) => releaseOf(a) === releaseOf(b);
