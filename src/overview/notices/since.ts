/** Where a look back begins: a span such as "12h", so that nobody has to work out a time, or an ISO time. */
import { z } from 'zod';
import { Clock } from '../../clock/clock.js';
import { readIsoTimeMs } from '../../platform/api/iso-time.js';

const MINUTE_MS = 60_000;
const UNITS_MS: Record<string, number> = {
  m: MINUTE_MS,
  h: 60 * MINUTE_MS,
  d: 1440 * MINUTE_MS,
  w: 10_080 * MINUTE_MS,
};
const SPAN = /^(\d{1,6}(?:\.\d+)?) *(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)(?: ago)?$/i;
const MAX_DAYS_BACK = 90;

export function readSinceMs(text: string, nowMs: number): number | undefined {
  const [, amount, unit = ''] = SPAN.exec(text.trim()) ?? [];
  const unitMs = UNITS_MS[unit.charAt(0).toLowerCase()];
  return unitMs ? nowMs - Math.round(Number(amount) * unitMs) : readIsoTimeMs(text, 'start');
}

export const since = z
  .string()
  .max(64)
  .transform((text) => readSinceMs(text, Clock.nowMs()) ?? NaN)
  .refine((ms) => !Number.isNaN(ms), { error: 'must be a span such as 12h or 3d, or an ISO time', abort: true })
  .refine((ms) => ms <= Clock.nowMs(), 'is in the future')
  .refine((ms) => ms >= Clock.nowMs() - (MAX_DAYS_BACK * 1440 + 1) * MINUTE_MS, `must be within ${MAX_DAYS_BACK} days`);
