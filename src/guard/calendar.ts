/** The rules that go by the clock. */
import { DateTime } from 'luxon';
import { BoundedCache } from '../clock/bounded-cache.js';
import { WEEKDAYS, type Breach, type Limits } from '../trading/limits.js';
import { barredFromMs, DEFAULT_ACTION, LEAD_MS, type ClosedWindow } from './closed-window.js';

type Hours = NonNullable<Limits['trading_hours']>;
type Span = Pick<ClosedWindow, 'fromMs' | 'toMs'>;

const DAY_MIN = 24 * 60;
const DAY_MS = DAY_MIN * 60_000;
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
const days = new BoundedCache<string, { startMs: number; endMs: number }>({ max: 1000 });

export function tradingDay(limits: Limits, nowMs: number): { startMs: number; endMs: number } {
  const { reset_time: reset = '00:00', zone } = limits;
  const key = `${reset} ${zone ?? ''}`;
  const known = days.get(key);
  if (known && known.startMs <= nowMs && nowMs < known.endMs) return known;
  const now = local(limits, nowMs);
  const resetMs = onDay(now, reset);
  const day =
    resetMs <= nowMs
      ? { startMs: resetMs, endMs: onDay(now.plus({ days: 1 }), reset) }
      : { startMs: onDay(now.minus({ days: 1 }), reset), endMs: resetMs };
  days.set(key, day);
  return day;
}

/** `minute` counts from Monday 00:00. */
function isWithin(hours: Hours, minute: number): boolean {
  return hours.some(({ days, from, to }) => {
    const length = (minutesOf(to) - minutesOf(from) + DAY_MIN) % DAY_MIN || DAY_MIN;
    return days.some(
      (day) => (minute - WEEKDAYS.indexOf(day) * DAY_MIN - minutesOf(from) + WEEK_MIN) % WEEK_MIN < length,
    );
  });
}

export function opensLonger(before: Hours, after: Hours): boolean {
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
 * If summer time moves the market's close before the configured time, the weekend begins five minutes before that
 * close. It ends when the market opens.
 */
function weekendOf(friday: DateTime, time: string): Span {
  return {
    fromMs: Math.min(onDay(friday, time), marketTurnMs(friday) - TIME_TO_CLOSE_MS),
    toMs: marketTurnMs(friday.plus({ days: SUNDAY - FRIDAY })),
  };
}

/** The times between the trading hours. Hours repeat weekly, so eight days on each side hold both ends of any gap. */
function gapsAround(day: DateTime, hours: Hours): Span[] {
  const open = Array.from({ length: 19 }, (_, index) => day.plus({ days: index - 9 }))
    .flatMap((date) =>
      hours
        .filter(({ days }) => days.some((name) => WEEKDAYS.indexOf(name) === date.weekday - 1))
        .map(({ from, to }) => ({
          fromMs: onDay(date, from),
          toMs: onDay(minutesOf(to) > minutesOf(from) ? date : date.plus({ days: 1 }), to),
        })),
    )
    .sort((a, b) => a.fromMs - b.fromMs);
  const gaps: Span[] = [];
  let openUntilMs = Infinity;
  for (const [index, { fromMs, toMs }] of open.entries()) {
    if (fromMs > openUntilMs) gaps.push({ fromMs: openUntilMs, toMs: fromMs });
    openUntilMs = index === 0 ? toMs : Math.max(openUntilMs, toMs);
  }
  return gaps;
}

/** By the rules and a day in UTC. Every order needs them, and working out a zone's rules is slow. */
const weekly = new BoundedCache<string, ClosedWindow[]>({ max: 5000 });

/** The windows of the trading hours and of the weekend that touch one day in UTC. */
function weeklyWindows(limits: Limits, dayStartMs: number): ClosedWindow[] {
  const { trading_hours: hours, outside_hours: action = DEFAULT_ACTION, flatten_before_weekend: time, zone } = limits;
  const key = JSON.stringify([dayStartMs, zone, hours, action, time]);
  const known = weekly.get(key);
  if (known) return known;
  const friday = fridayOf(limits, dayStartMs);
  const weekends = time ? [friday, friday.plus({ weeks: 1 })].map((day) => weekendOf(day, time)) : [];
  const gaps = hours ? gapsAround(local(limits, dayStartMs), hours) : [];
  const windows = [
    ...weekends.map((span): ClosedWindow => ({ ...span, rule: 'flatten_before_weekend', action: 'flatten' })),
    ...gaps.map((span): ClosedWindow => ({ ...span, rule: 'trading_hours', action })),
  ].filter(({ fromMs, toMs }) => fromMs < dayStartMs + DAY_MS && toMs > dayStartMs);
  weekly.set(key, windows);
  return windows;
}

/**
 * The blackouts, weekends and times outside the trading hours that are on at some moment from `fromMs` to `toMs`, both
 * included. Each has its own whole span, and the earliest comes first. The work grows with the days that are asked for.
 */
export function clockWindows(limits: Limits, fromMs: number, toMs: number): ClosedWindow[] {
  const windows = new Map<string, ClosedWindow>();
  if (limits.trading_hours ?? limits.flatten_before_weekend) {
    for (let dayMs = fromMs - (fromMs % DAY_MS); dayMs <= toMs; dayMs += DAY_MS)
      for (const window of weeklyWindows(limits, dayMs)) windows.set(`${window.rule} ${window.fromMs}`, window);
  }
  const blackouts = (limits.blackouts ?? []).map(({ from, to, action = DEFAULT_ACTION }): ClosedWindow => ({
    rule: 'blackouts',
    fromMs: Date.parse(from),
    toMs: Date.parse(to),
    action,
  }));
  return [...blackouts, ...windows.values()]
    .filter((window) => window.fromMs <= toMs && window.toMs > fromMs)
    .sort((a, b) => a.fromMs - b.fromMs);
}

/** When the current weekend began, or undefined outside one. */
export function weekendStartMs(limits: Limits, nowMs: number): number | undefined {
  return clockWindows(limits, nowMs, nowMs).find(({ rule }) => rule === 'flatten_before_weekend')?.fromMs;
}

/** The rule that bars every entry at this moment, if any does. */
export function closedBy(limits: Limits, nowMs: number): Breach | undefined {
  const { trading_hours: hours = [], flatten_before_weekend: friday = null } = limits;
  const barring = clockWindows(limits, nowMs, nowMs + LEAD_MS).filter((window) => barredFromMs(window) <= nowMs);
  if (barring.length === 0) return undefined;
  const value = new Date(nowMs).toISOString();
  const blackout = barring.find(({ rule }) => rule === 'blackouts');
  if (blackout) return { rule: 'blackouts', limit: new Date(blackout.toMs).toISOString(), value };
  if (barring.some(({ rule }) => rule === 'flatten_before_weekend'))
    return { rule: 'flatten_before_weekend', limit: friday, value };
  return { rule: 'trading_hours', limit: hours.map(({ days, from, to }) => `${days.join(',')} ${from}-${to}`), value };
}
