/** Turns a written time into a moment, or says what has to be asked first. */
import { DateTime, FixedOffsetZone, type Zone } from 'luxon';
import { zoneNamed } from '../../platform/api/future-time.js';
import type { Moment } from '../calendar.js';
import type { WrittenTime } from './written-time.js';

export const DATE_ORDERS = ['day_first', 'month_first'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** `why` is the rest of a sentence that begins with the time as it was written. */
export interface Unclear {
  why: string;
  /** The field that would settle it. */
  ask?: 'zone' | 'date_order';
}

/** The order that dates such as 13/01/2027 prove. Undefined if none does, and `mixed` if they disagree. */
export function provenOrder(times: readonly WrittenTime[]): DateOrder | 'mixed' | undefined {
  const open = times.filter(({ isOrderOpen }) => isOrderOpen);
  const [dayFirst, monthFirst] = [open.some(({ day }) => day > 12), open.some(({ month }) => month > 12)];
  if (dayFirst && monthFirst) return 'mixed';
  return dayFirst ? 'day_first' : monthFirst ? 'month_first' : undefined;
}

/** Reads the times of one file. Finding a zone by its name is slow, so each is found once. */
export class MomentReader {
  /** Of the time that was read last. */
  lastZone: Zone = FixedOffsetZone.utcInstance;
  private readonly zones = new Map<string, Zone | undefined>();

  constructor(private readonly order?: DateOrder) {}

  /** `otherwise` names the zone of a time that has none of its own. */
  read(written: WrittenTime, otherwise?: string): Moment | Unclear {
    const { year, clock, isOrderOpen, zone: zoneName = otherwise } = written;
    if (isOrderOpen && !this.order && written.day !== written.month)
      return { why: 'can be read with the day or the month first. Give `date_order`', ask: 'date_order' };
    const isSwapped = isOrderOpen && this.order === 'month_first';
    const [day, month] = isSwapped ? [written.month, written.day] : [written.day, written.month];
    if (!DateTime.utc(year, month, day).isValid) return { why: 'is a day that does not exist' };
    if (!zoneName) return { why: 'has no time zone. Give `zone`, such as Europe/London or UTC+2', ask: 'zone' };
    if (!this.zones.has(zoneName)) this.zones.set(zoneName, zoneNamed(zoneName));
    const zone = this.zones.get(zoneName);
    if (!zone)
      return { why: 'has a time zone that is not clear. Write an offset such as -05:00, or a name such as New York' };
    this.lastZone = zone;

    const local = DateTime.fromObject({ year, month, day, ...clock }, { zone });
    if (!clock) return { atMs: local.toMillis(), dayEndMs: local.endOf('day').toMillis() + 1 };
    if (local.hour !== clock.hour || local.minute !== clock.minute)
      return { why: `is skipped in ${zone.name}, when the clocks go forward. Write it with its offset` };
    const offsets = local.getPossibleOffsets().map((each) => each.toFormat('ZZ'));
    if (offsets.length === 1) return { atMs: local.toMillis() };
    return { why: `comes twice in ${zone.name}, when the clocks go back. Write ${offsets.join(' or ')} after it` };
  }
}
