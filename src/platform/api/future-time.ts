/** A moment to come, as a person would say it: an ISO time, or "Friday 21:00 Europe/London". */
import { DateTime, Info } from 'luxon';
import { z } from 'zod';
import { isBareDate, readIsoTimeMs } from './iso-time.js';

const WEEKDAYS = Info.weekdays('long', { locale: 'en' }).map((name) => name.toLowerCase());
const SPOKEN = /^(?:([a-z]{3,9}|\d{4}-\d\d-\d\d),?[ t]+(?:at +)?)?([01]?\d|2[0-3]):([0-5]\d) +([a-z][\w/+:-]*)$/i;
const HAS_ZONE = /:\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$/i;
/** Luxon knows some of these as zones that keep no summer time, which is seldom what is meant. */
const ABBREVIATION = /^(?!UTC$|GMT$)[a-z]+$/i;

export const FUTURE_TIME_FORMS = 'a time with its zone, such as "Friday 21:00 Europe/London" or 2027-03-05T21:00Z';

/** UTC milliseconds. A weekday, or a time of day alone, means the next one after `nowMs`. A time without a zone is not read. */
export function readFutureTimeMs(text: string, nowMs: number): number | undefined {
  const typed = text.trim();
  if (!isBareDate(typed) && HAS_ZONE.test(typed) && /^\d{4}-/.test(typed)) return readIsoTimeMs(typed, 'start');
  const [, day = '', hour, minute, zone] = SPOKEN.exec(typed) ?? [];
  if (!zone || ABBREVIATION.test(zone)) return undefined;
  const now = DateTime.fromMillis(nowMs, { zone });
  const at = (date: DateTime) => date.set({ hour: Number(hour), minute: Number(minute), second: 0, millisecond: 0 });
  const time = candidateDays(day.toLowerCase(), now)
    .map(at)
    .find((each, index, all) => each.toMillis() > nowMs || index === all.length - 1);
  return time?.isValid ? time.toMillis() : undefined;
}

function candidateDays(day: string, now: DateTime): DateTime[] {
  if (day === '') return [now, now.plus({ days: 1 })];
  if (day === 'today') return [now];
  if (day === 'tomorrow') return [now.plus({ days: 1 })];
  if (isBareDate(day)) return [DateTime.fromISO(day, { zone: now.zone })];
  const weekday = WEEKDAYS.findIndex((name) => name.startsWith(day)) + 1;
  if (weekday === 0) return [];
  const next = now.plus({ days: (weekday - now.weekday + 7) % 7 });
  return [next, next.plus({ weeks: 1 })];
}

/** It stays text, so that a repeated call is the same call although the moment has passed. */
export const futureTime = z
  .string()
  .trim()
  .max(64)
  .refine((text) => readFutureTimeMs(text, 0) !== undefined, `must be ${FUTURE_TIME_FORMS}`);
