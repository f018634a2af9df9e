/** Times as they are typed and shown, in the zone of `--time-zone`. Pure. */
import { DateTime, FixedOffsetZone, type Zone } from 'luxon';
import { readSinceMs } from '../../overview/notices/since.js';
import { zoneNamed } from '../../platform/api/future-time.js';
import { isBareDate, isoTime } from '../../platform/api/iso-time.js';

const DAYS_AGO = new Map([
  ['today', 0],
  ['yesterday', 1],
]);
const WITHOUT_OFFSET = /^(\d{4}-\d\d-\d\d)[ t](\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)$/;

export function readZone(typed = 'UTC'): Zone {
  const zone = zoneNamed(typed.trim());
  if (!zone) throw new Error('--time-zone must be a zone or its city, such as Europe/Prague or "New York".');
  return zone;
}

/** The record takes only zones with names, and those of whole offsets count the other way round. */
export function zoneName(zone: Zone): string {
  const hours = zone.offset(0) / 60;
  if (!(zone instanceof FixedOffsetZone) || hours === 0 || !Number.isInteger(hours)) return zone.name;
  return `Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`;
}

/** A date, which the gateway takes as that whole day in the zone, or else a time in UTC. */
export function readTime(option: string, typed: string, zone: Zone, nowMs: number): string {
  const text = typed.trim().toLowerCase();
  const days = DAYS_AGO.get(text);
  if (days !== undefined) return DateTime.fromMillis(nowMs, { zone }).minus({ days }).toFormat('yyyy-MM-dd');
  const [, date, hour = '', rest = ''] = WITHOUT_OFFSET.exec(text) ?? [];
  const atMs = date
    ? DateTime.fromISO(`${date}T${hour.padStart(2, '0')}${rest}`, { zone }).toMillis()
    : readSinceMs(text, nowMs);
  if (atMs === undefined || Number.isNaN(atMs))
    throw new Error(`${option} must be like 2027-03-02, "2027-03-02 09:15", today, yesterday or 7d.`);
  return isBareDate(text) ? text : isoTime(Math.max(0, atMs));
}

export const timeIn = (zone: Zone) => (iso: string) => DateTime.fromISO(iso, { zone }).toFormat('yyyy-MM-dd HH:mm:ss');
