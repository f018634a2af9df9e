/** The periods that a person chooses from, as dates in the browser's zone. Pure. */
import type { DateTime } from 'luxon';

export interface Dates {
  from: string;
  /** Included. */
  to: string;
}

type Span = (today: DateTime<true>) => [from: DateTime<true>, to: DateTime<true>];

const lastDays =
  (days: number): Span =>
  (today) => [today.minus({ days: days - 1 }), today];
const current =
  (unit: 'week' | 'month' | 'year'): Span =>
  (today) => [today.startOf(unit), today];
const previous =
  (unit: 'week' | 'month'): Span =>
  (today) => {
    const end = today.startOf(unit).minus({ days: 1 });
    return [end.startOf(unit), end];
  };

export const PERIODS = {
  '1d': { label: 'Today', span: lastDays(1) },
  week: { label: 'This week', span: current('week') },
  'last-week': { label: 'Last week', span: previous('week') },
  month: { label: 'This month', span: current('month') },
  'last-month': { label: 'Last month', span: previous('month') },
  year: { label: 'This year', span: current('year') },
  '7d': { label: 'Last 7 days', span: lastDays(7) },
  '30d': { label: 'Last 30 days', span: lastDays(30) },
  '90d': { label: 'Last 90 days', span: lastDays(90) },
  '365d': { label: 'Last 365 days', span: lastDays(365) },
  all: { label: 'All time', span: (today) => [today.set({ year: 1971 }), today] },
} satisfies Record<string, { label: string; span: Span }>;

export type Period = keyof typeof PERIODS;

export const isPeriod = (text: string): text is Period => Object.hasOwn(PERIODS, text);

export function datesOf(period: Period, today: DateTime<true>): Dates {
  const [from, to] = PERIODS[period].span(today);
  return { from: from.toISODate(), to: to.toISODate() };
}
