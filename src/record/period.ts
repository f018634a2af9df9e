/** The record's days, and a period as callers give it. All is in UTC. Pure. */
import { DateTime } from 'luxon';
import { LATEST_S, type Moment } from '../market/moment.js';
import { invalid } from '../platform/errors.js';
import { NEW_YORK_CLOSE, toUtcMs, type BrokerClock } from '../trading/broker-time.js';
import type { Period } from './record.dto.js';

export const DAY_S = 86_400;
const DEFAULT_PERIOD_S = 30 * DAY_S;

export const secondOf = (at: Date) => Math.floor(at.getTime() / 1000);
/** Since 1970. */
export const dayOf = (at: Date) => Math.floor(secondOf(at) / DAY_S);

/** The clock that most brokers keep. It stands in for one that cannot be measured, as on a weekend. */
export const USUAL_CLOCK: BrokerClock = { offsetS: 7200, zone: NEW_YORK_CLOSE };

/** Whole seconds, both included. An end that was not given is undefined. */
export function secondsOf(period: Period, clock: BrokerClock | null | undefined): { fromS?: number; toS?: number } {
  const read = (moment: Moment | undefined) =>
    moment && Math.min(Math.max(0, Math.floor(utcMsOf(moment, period.time_zone, clock) / 1000)), LATEST_S);
  const [fromS, toS] = [read(period.from), read(period.to)];
  if (fromS !== undefined && toS !== undefined && toS < fromS) throw invalid('to must not be before from.');
  return { fromS, toS };
}

/** With defaults for both ends. A period up to now reads a day past its `endS`, in case the broker's clock runs fast. */
export function reportedSeconds(period: Period, clock: BrokerClock | null | undefined, now: Date) {
  const { fromS, toS } = secondsOf(period, clock);
  const endS = toS ?? secondOf(now);
  return { fromS: fromS ?? Math.max(0, endS - DEFAULT_PERIOD_S), endS, toS: toS ?? endS + DAY_S };
}

function utcMsOf(moment: Moment, zone: string, clock: BrokerClock | null | undefined): number {
  if ('brokerS' in moment) return toUtcMs(Math.min(moment.brokerS, LATEST_S) * 1000, clock ?? USUAL_CLOCK);
  if (!moment.isDate && !moment.isLocal) return moment.utcMs;
  return DateTime.fromMillis(moment.utcMs, { zone: 'utc' }).setZone(zone, { keepLocalTime: true }).toMillis();
}
