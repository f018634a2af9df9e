/** A time as callers give it: seconds on the broker's clock, or an ISO time. */
import { z } from 'zod';
import { isBareDate, isLocalTime, readIsoTimeMs } from '../platform/api/iso-time.js';
import { ApiError } from '../platform/errors.js';
import { toBrokerMs, type BrokerClock } from '../trading/broker-time.js';

export type Moment = { brokerS: number } | { utcMs: number; isDate?: true; isLocal?: true };

/** The year 3000 in seconds. A larger number is taken for milliseconds given by mistake. */
export const LATEST_S = 32_503_680_000;

const EXPECTED = "must be an ISO time such as 2027-03-02T09:15:00Z, or whole seconds on the broker's clock";

/**
 * `edge` says which end of the day a date without a time stands for. `marksDates` is off for a trade's fields, because
 * the mark would change the fingerprint by which a retry is recognised.
 */
export function moment(edge: 'start' | 'end', { marksDates = false } = {}) {
  return z
    .union([z.string().max(64), z.int()], { error: (issue) => (issue.input === undefined ? 'is required' : EXPECTED) })
    .transform((given, context): Moment => {
      const text = String(given).trim();
      const read = readMoment(text, edge);
      if (!read) context.addIssue({ code: 'custom', message: EXPECTED });
      if (marksDates && read && 'utcMs' in read && isBareDate(text)) return { ...read, isDate: true };
      if (marksDates && read && 'utcMs' in read && isLocalTime(text)) return { ...read, isLocal: true };
      return read ?? z.NEVER;
    });
}

function readMoment(text: string, edge: 'start' | 'end'): Moment | undefined {
  if (/^-?\d{1,16}$/.test(text)) return { brokerS: Number(text) };
  const utcMs = readIsoTimeMs(text, edge);
  return utcMs === undefined ? undefined : { utcMs };
}

/** A bare date as that day on the broker's calendar. Any other time stays as it is. */
export function asTradingDay(time: Moment | undefined): Moment | undefined {
  return time && 'utcMs' in time && time.isDate ? { brokerS: Math.max(0, Math.floor(time.utcMs / 1000)) } : time;
}

export function isBefore1970(time: Moment): boolean {
  return 'brokerS' in time && time.brokerS < 0;
}

export function looksLikeMilliseconds(time: Moment): boolean {
  return 'brokerS' in time && time.brokerS > LATEST_S;
}

export function toBrokerS(time: Moment, clock: BrokerClock | null): number {
  if ('brokerS' in time) return Math.min(time.brokerS, LATEST_S);
  if (!clock) {
    throw new ApiError('terminal_error', "The broker's clock is not known until a price moves. Give broker seconds.");
  }
  return Math.max(0, Math.min(Math.floor(toBrokerMs(time.utcMs, clock) / 1000), LATEST_S));
}
