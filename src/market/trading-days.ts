/** A broker's day mostly begins on the evening before in UTC, so long candles are named by the broker's calendar. */
import { DateTime } from 'luxon';
import type { Timeframe } from '../trading/vocabulary.js';

const LENGTHS: Partial<Record<Timeframe, { days: number } | { months: number }>> = {
  D1: { days: 1 },
  W1: { days: 7 },
  MN1: { months: 1 },
};

export function spansWholeDays(timeframe: Timeframe): boolean {
  return timeframe in LENGTHS;
}

export function daysOf(
  timeframe: Timeframe,
  openingS: number,
): { trading_day?: string; first_day?: string; last_day?: string } {
  const length = LENGTHS[timeframe];
  if (!length) return {};
  // MT5 writes the broker's wall clock as if it were UTC.
  const opening = DateTime.fromSeconds(openingS, { zone: 'utc' });
  if (timeframe === 'D1') return { trading_day: dateOf(opening) };
  return { first_day: dateOf(opening), last_day: dateOf(opening.plus(length).minus({ days: 1 })) };
}

const dateOf = (time: DateTime) => time.toFormat('yyyy-MM-dd');
