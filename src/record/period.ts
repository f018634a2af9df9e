/** A period as callers give it, in UTC. Pure. */
import { DateTime } from 'luxon';
import { LATEST_S, type Moment } from '../market/moment.js';
import { invalid } from '../platform/errors.js';
import { NEW_YORK_CLOSE, toUtcMs, type BrokerClock } from '../trading/broker-time.js';
import type { Period } from './record.dto.js';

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

function utcMsOf(moment: Moment, zone: string, clock: BrokerClock | null | undefined): number {
  if ('brokerS' in moment) return toUtcMs(Math.min(moment.brokerS, LATEST_S) * 1000, clock ?? USUAL_CLOCK);
  if (!moment.isDate && !moment.isLocal) return moment.utcMs;
  return DateTime.fromMillis(moment.utcMs, { zone: 'utc' }).setZone(zone, { keepLocalTime: true }).toMillis();
}
