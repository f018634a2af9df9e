/** When a channel's days end. Pure. */
import { DateTime } from 'luxon';
import { firstOccurrenceMs } from '../../platform/api/future-time.js';

export interface SummarySchedule {
  /** Such as 22:00. */
  time: string;
  zone: string;
}

export interface SummaryPeriod {
  fromMs: number;
  /** The first moment of the next period. */
  endMs: number;
}

/** Two days each way, since a zone can skip a whole date. */
const DAYS_AROUND = [-2, -1, 0, 1, 2];

/** The latest end of a day at or before `atMs`. */
export function lastEndMs(schedule: SummarySchedule, atMs: number): number {
  return Math.max(...endsAround(schedule, atMs).filter((endMs) => endMs <= atMs));
}

export function nextEndMs(schedule: SummarySchedule, afterMs: number): number {
  return Math.min(...endsAround(schedule, afterMs).filter((endMs) => endMs > afterMs));
}

/** A time that a change of the clocks skips comes as much later, and one that comes twice counts the first time. */
function endsAround({ time, zone }: SummarySchedule, atMs: number): number[] {
  const today = DateTime.fromMillis(atMs, { zone }).setZone('utc', { keepLocalTime: true });
  return DAYS_AROUND.map((days) =>
    firstOccurrenceMs(DateTime.fromISO(`${today.plus({ days }).toFormat('yyyy-MM-dd')}T${time}`, { zone })),
  );
}

export interface SummaryState {
  summary: SummarySchedule | null;
  summaryFrom: Date | null;
  summaryEndsAt: Date | null;
}

/**
 * A channel's state once it is given `schedule`. A summary that is turned on covers the day that is under way, but
 * nothing that has been told. One that is moved goes on from where the last one ended.
 */
export function rescheduled(held: SummaryState, schedule: SummarySchedule | null, nowMs: number): SummaryState {
  const { summary, summaryFrom, summaryEndsAt } = held;
  if (!schedule) return { summary: null, summaryFrom, summaryEndsAt: null };
  if (schedule.time === summary?.time && schedule.zone === summary.zone) return { summary, summaryFrom, summaryEndsAt };
  const fromMs = Math.max(summaryFrom?.getTime() ?? 0, summary ? 0 : lastEndMs(schedule, nowMs));
  return {
    summary: schedule,
    summaryFrom: new Date(fromMs),
    summaryEndsAt: new Date(nextEndMs(schedule, Math.max(fromMs, nowMs))),
  };
}
