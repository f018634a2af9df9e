/** The layout of the calendar of results. Pure. */
import { DateTime } from 'luxon';
import type { Dates } from './periods';

const DAYS_IN_A_WEEK = 7;
/** A longer period is shown a month at a time. */
const MAX_WEEKS = 6;

const dayOf = (date: string) => DateTime.fromISO(date, { zone: 'utc' }) as DateTime<true>;

function countWeeks({ from, to }: Dates): number {
  return dayOf(to).startOf('week').diff(dayOf(from).startOf('week'), 'weeks').weeks + 1;
}

export const fitsOneCalendar = (dates: Dates) => countWeeks(dates) <= MAX_WEEKS;

/** Each week's dates from Monday on. A day outside the period is null. */
export function weeksOf(dates: Dates): (string | null)[][] {
  const monday = dayOf(dates.from).startOf('week');
  return Array.from({ length: countWeeks(dates) }, (_, weeks) =>
    Array.from({ length: DAYS_IN_A_WEEK }, (_, days) => {
      const date = monday.plus({ weeks, days }).toISODate();
      return date >= dates.from && date <= dates.to ? date : null;
    }),
  );
}

export const monthOf = (date: string) => date.slice(0, 'YYYY-MM'.length);

export function partInMonth({ from, to }: Dates, month: string): Dates {
  const [first, last] = [dayOf(month).toISODate(), dayOf(month).endOf('month').toISODate()];
  return { from: from > first ? from : first, to: to < last ? to : last };
}
