/** The rules that go by the clock. */
import { LRUCache } from 'lru-cache';
import { DateTime } from 'luxon';
import { WEEKDAYS, type Breach, type Limits } from '../trading/limits.js';

const DAY_MIN = 24 * 60;
const WEEK_MIN = 7 * DAY_MIN;
const [FRIDAY, SUNDAY] = [5, 7];
/** The currency market closes on Friday and opens on Sunday at this time in New York. */
const MARKET_TURNS = '17:00';
const TIME_TO_CLOSE_MS = 5 * 60_000;

const minutesOf = (time: string) => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));
const local = ({ zone = 'UTC' }: Limits, atMs: number) => DateTime.fromMillis(atMs, { zone });

/**
 * A time that occurs twice when the clocks go back means the first. One that is skipped when they go forward means an
 * hour later.
 */
function onDay(day: DateTime, time: string): number {
  const since = minutesOf(time);
  const moment = day
    .plus({ days: Math.floor(since / DAY_MIN) })
    .set({ hour: Math.floor(since / 60) % 24, minute: since % 60, second: 0, millisecond: 0 });
  return Math.min(...moment.getPossibleOffsets().map((each) => each.toMillis()));
}

/**
 * The current trading day for each zone and reset time. Every order needs it, and working out a zone's rules is slow.
 */
const days = new LRUCache<string, { startMs: number; endMs: number }>({ max: 1000 });

export function tradingDay(limits: Limits, nowMs: number): { startMs: number; endMs: number } {
  const { reset_time: reset = '00:00', zone } = limits;
  const key = `${reset} ${zone ?? ''}`;
  const known = days.get(key);
  if (known && known.startMs <= nowMs && nowMs < known.endMs) return known;
  const starts = [-1, 0, 1].map((offset) => onDay(local(limits, nowMs).plus({ days: offset }), reset));
  const day = {
    startMs: Math.max(...starts.filter((ms) => ms <= nowMs)),
    endMs: Math.min(...starts.filter((ms) => ms > nowMs)),
  };
  days.set(key, day);
  return day;
}

const minutes = new LRUCache<string, number>({ max: 1000 });

function minuteOfWeek(limits: Limits, nowMs: number): number {
  const key = `${Math.floor(nowMs / 60_000)} ${limits.zone ?? ''}`;
  if (!minutes.has(key)) {
    const { weekday, hour, minute } = local(limits, nowMs);
    minutes.set(key, (weekday - 1) * DAY_MIN + hour * 60 + minute);
  }
  return minutes.get(key) ?? 0;
}

/** `minute` counts from Monday 00:00. */
function isWithin(hours: NonNullable<Limits['trading_hours']>, minute: number): boolean {
  return hours.some(({ days, from, to }) => {
    const length = (minutesOf(to) - minutesOf(from) + DAY_MIN) % DAY_MIN || DAY_MIN;
    return days.some(
      (day) => (minute - WEEKDAYS.indexOf(day) * DAY_MIN - minutesOf(from) + WEEK_MIN) % WEEK_MIN < length,
    );
  });
}

export function opensLonger(before: NonNullable<Limits['trading_hours']>, after: typeof before): boolean {
  return Array.from({ length: WEEK_MIN }).some((_, minute) => isWithin(after, minute) && !isWithin(before, minute));
}

function fridayOf(limits: Limits, nowMs: number): DateTime {
  const now = local(limits, nowMs);
  return now.minus({ days: (now.weekday - FRIDAY + 7) % 7 });
}

const marketTurnMs = (day: DateTime) => onDay(day.setZone('America/New_York', { keepLocalTime: true }), MARKET_TURNS);

/**
 * If `flatten_before_weekend` is after the market's close on every Friday of the year, returns the local time of that
 * close.
 */
export function lateWeekendClose(limits: Limits, nowMs: number): string | undefined {
  const { flatten_before_weekend: time } = limits;
  const friday = fridayOf(limits, nowMs);
  const fridays = Array.from({ length: 52 }, (_, weeks) => friday.plus({ weeks }));
  if (!time || fridays.some((day) => onDay(day, time) < marketTurnMs(day))) return undefined;
  return local(limits, marketTurnMs(friday)).toFormat('HH:mm');
}

/**
 * When the current weekend began, or undefined outside one. If summer time moves the market's close before the
 * configured time, it begins five minutes before that close. It ends when the market opens.
 */
export function weekendStartMs(limits: Limits, nowMs: number): number | undefined {
  const utcWeekday = new Date(nowMs).getUTCDay();
  // A shortcut: in no time zone does the weekend reach Tuesday or Wednesday in UTC.
  if (!limits.flatten_before_weekend || utcWeekday === 2 || utcWeekday === 3) return undefined;
  const friday = fridayOf(limits, nowMs);
  const startMs = Math.min(onDay(friday, limits.flatten_before_weekend), marketTurnMs(friday) - TIME_TO_CLOSE_MS);
  const endMs = marketTurnMs(friday.plus({ days: SUNDAY - FRIDAY }));
  return startMs <= nowMs && nowMs < endMs ? startMs : undefined;
}

/** The rule that bars every entry at this moment, if any does. */
export function closedBy(limits: Limits, nowMs: number): Breach | undefined {
  const { trading_hours: hours, blackouts, flatten_before_weekend: friday = null } = limits;
  const value = new Date(nowMs).toISOString();
  const blackout = blackouts?.find(({ from, to }) => from <= value && value < to);
  if (blackout) return { rule: 'blackouts', limit: blackout.to, value };
  if (weekendStartMs(limits, nowMs) !== undefined) return { rule: 'flatten_before_weekend', limit: friday, value };
  if (!hours) return undefined;
  if (isWithin(hours, minuteOfWeek(limits, nowMs))) return undefined;
  return { rule: 'trading_hours', limit: hours.map(({ days, from, to }) => `${days.join(',')} ${from}-${to}`), value };
}
