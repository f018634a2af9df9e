/** A moment to come, as a person would say it: an ISO time, "Friday 21:00 Europe/London" or "in 2 hours". */
import { DateTime, FixedOffsetZone, IANAZone, Info, type Zone } from 'luxon';
import { z } from 'zod';
import { isBareDate, readIsoTimeMs } from './iso-time.js';

const MAX_LENGTH = 64;
const WEEKDAYS = Info.weekdays('long', { locale: 'en' }).map((name) => name.toLowerCase());
const DAY = String.raw`(?:(?:on )?([a-z]{3,9}|\d{4}-\d\d-\d\d),?[ t])?(?:at )?`;
const TIME_OF_DAY = String.raw`(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)?(?: ?([ap]m)\b)?`;
const SPOKEN = new RegExp(String.raw`^${DAY}${TIME_OF_DAY} ?([a-z+-].*)$`, 'i');
const ISO_WITH_ZONE = /^\d{4}-.*:\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$/i;
const SPAN = /^in\s+(\d{1,6})\s*(sec|second|min|minute|h|hr|hour|day)s?$/i;
/** By the unit's first letter. */
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const OFFSET = /^(?:z|(?:utc|gmt)?(?:([+-])(0?\d|1[0-4])(?::?([0-5]\d))?)?)$/i;

export const FUTURE_TIME_FORMS = 'a time with its zone, such as "Friday 21:00 Europe/London" or 2027-03-05T21:00Z';

/** UTC milliseconds. A weekday, or a time of day alone, means the next one after `nowMs`. A time without a zone is not read. */
export function readFutureTimeMs(text: string, nowMs: number): number | undefined {
  const typed = text.trim().replace(/\s+/g, ' ');
  if (typed.length > MAX_LENGTH) return undefined;
  const [, count, unit] = SPAN.exec(typed) ?? [];
  if (unit) return nowMs + Number(count) * (UNIT_MS[unit.charAt(0).toLowerCase()] ?? 0);
  if (ISO_WITH_ZONE.test(typed)) return readIsoTimeMs(typed, 'start');
  const [, day = '', hours, minutes, seconds, half, zoneName] = SPOKEN.exec(typed) ?? [];
  // A lone number, as in "Friday 9 UTC", could be morning or evening.
  if (!zoneName || (!minutes && !half)) return undefined;
  const [zone, hour] = [zoneNamed(zoneName), hourOf(Number(hours), half?.toLowerCase())];
  if (!zone || hour === undefined) return undefined;

  const timeOfDay = { hour, minute: Number(minutes ?? 0), second: Number(seconds ?? 0), millisecond: 0 };
  const moments = candidateDays(day.toLowerCase(), DateTime.fromMillis(nowMs, { zone }))
    .filter(({ isValid }) => isValid)
    .map((date) => firstOccurrenceMs(date.set(timeOfDay)));
  return moments.find((atMs) => atMs > nowMs) ?? moments.at(-1);
}

export function hourOf(hour: number, half: string | undefined): number | undefined {
  if (!half) return hour < 24 ? hour : undefined;
  return hour >= 1 && hour <= 12 ? (hour % 12) + (half === 'pm' ? 12 : 0) : undefined;
}

/** When summer time ends, an hour comes twice. */
export function firstOccurrenceMs(time: DateTime): number {
  return Math.min(...time.getPossibleOffsets().map((each) => each.toMillis()));
}

/** An offset, a zone's full name, or its city. An abbreviation is not read: EST and CET keep no summer time, and IST is three zones. */
export function zoneNamed(name: string): Zone | undefined {
  const offset = OFFSET.exec(name);
  if (offset) {
    const [, sign, hours = 0, minutes = 0] = offset;
    return FixedOffsetZone.instance((sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)));
  }
  const typed = name.replace(/ time$/i, '').replaceAll(' ', '_');
  const isCity = (zone: string) => zone.toLowerCase().endsWith(`/${typed.toLowerCase()}`);
  const timeZone = typed.includes('/') ? typed : Intl.supportedValuesOf('timeZone').find(isCity);
  if (!timeZone) return undefined;
  try {
    // Luxon keeps every name that it is given for ever, so it gets only the proper spelling of a zone that exists.
    return IANAZone.create(new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone);
  } catch {
    return undefined;
  }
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

export function isSpan(text: string): boolean {
  return SPAN.test(text.trim());
}

export function isFutureTime(text: string): boolean {
  return readFutureTimeMs(text, 0) !== undefined;
}

/** It stays text, so that a repeated call is the same call although the moment has passed. */
export const futureTime = z.string().trim().refine(isFutureTime, `must be ${FUTURE_TIME_FORMS}`);
