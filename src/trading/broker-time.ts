/** MT5 writes the broker's wall clock as if it were UTC. These convert between the two. */
import { IANAZone } from 'luxon';

/** A fixed distance from UTC, or the time zone whose rules the broker follows. */
export interface BrokerClock {
  /** Broker time minus UTC, now. */
  offsetS: number;
  /** With a zone, times from before the last clock change convert correctly too. */
  zone?: string;
}

/** Most brokers keep New York's time plus seven hours, so that their day ends when its market closes. */
export const NEW_YORK_CLOSE = 'new_york_close';

const HOUR_S = 3600;
const QUARTER_HOUR_S = 900;
const MAX_CACHED_OFFSETS = 10_000;
const offsetsS = new Map<string, number>();

export function zoneOffsetS(zone: string, utcMs: number): number {
  // A look-up costs as much as the rest of a view, and clocks change only on the quarter hour.
  const slot = `${zone} ${Math.floor(utcMs / 1000 / QUARTER_HOUR_S)}`;
  let offsetS = offsetsS.get(slot);
  if (offsetS === undefined) {
    const [name, aheadS] = zone === NEW_YORK_CLOSE ? ['America/New_York', 7 * HOUR_S] : [zone, 0];
    offsetS = IANAZone.create(name).offset(utcMs) * 60 + aheadS;
    if (offsetsS.size >= MAX_CACHED_OFFSETS) offsetsS.clear();
    offsetsS.set(slot, offsetS);
  }
  return offsetS;
}

export function toBrokerMs(utcMs: number, clock: BrokerClock): number {
  return utcMs + 1000 * (clock.zone ? zoneOffsetS(clock.zone, utcMs) : clock.offsetS);
}

export function toUtcMs(brokerMs: number, clock: BrokerClock): number {
  const guessMs = brokerMs - 1000 * clock.offsetS;
  if (!clock.zone) return guessMs;
  return brokerMs - 1000 * zoneOffsetS(clock.zone, brokerMs - 1000 * zoneOffsetS(clock.zone, guessMs));
}

/** Null for MT5's "unset", and while the broker's clock is not known. */
export function toIsoUtc(brokerMs: number, clock: BrokerClock | null): string | null {
  return brokerMs === 0 || !clock ? null : new Date(toUtcMs(brokerMs, clock)).toJSON();
}

/**
 * The broker's offset, from a tick seen advancing just now. Undefined unless it lands within a minute of a real
 * zone: a stale tick would look like another one.
 */
export function estimateOffsetS(tickS: number, utcS: number): number | undefined {
  const offsetS = Math.round((tickS - utcS) / QUARTER_HOUR_S) * QUARTER_HOUR_S + 0;
  const plausible = Math.abs(tickS - utcS - offsetS) < 60 && offsetS >= -12 * HOUR_S && offsetS <= 14 * HOUR_S;
  return plausible ? offsetS : undefined;
}
