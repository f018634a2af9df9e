import { DateTime } from 'luxon';

const CLOCK = String.raw`\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?`;
/** A plus sign that was not escaped in a query string arrives as a space, so an offset may have no sign. */
const ZONE = String.raw` ?(?:Z|UTC|GMT)|(?: ?([+-])| {1,2})((?:0\d|1[0-4])(?::?[0-5]\d)?)`;
const TYPED_TIME = new RegExp(String.raw`^(\d{4}-\d\d-\d\d)(?:[T ](${CLOCK})(?:${ZONE})?)?$`, 'i');
const LOCAL_TIME = new RegExp(String.raw`^\d{4}-\d\d-\d\d[T ]${CLOCK}$`, 'i');

/** UTC milliseconds of an ISO time as people type it. `edge` says which end of its day a bare date stands for. */
export function readIsoTimeMs(text: string, edge: 'start' | 'end'): number | undefined {
  const [, date, clock, sign = '+', offset = '00'] = TYPED_TIME.exec(text.trim()) ?? [];
  if (!date) return undefined;
  const time = DateTime.fromISO(`${date}T${clock ?? (edge === 'end' ? '23:59:59.999' : '00:00')}${sign}${offset}`);
  return time.isValid ? time.toMillis() : undefined;
}

export function isBareDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text.trim());
}

/** A time of day that names no zone and no offset. */
export function isLocalTime(text: string): boolean {
  return LOCAL_TIME.test(text.trim());
}

export const isoTime = (atMs: number) => new Date(atMs).toISOString();
export const isoTimeOrNull = (atMs?: number | null) => (typeof atMs === 'number' ? isoTime(atMs) : null);
