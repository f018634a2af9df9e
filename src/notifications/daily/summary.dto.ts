import { z } from 'zod';
import { line } from '../../platform/api/fields.js';
import { hourOf, zoneNamed } from '../../platform/api/future-time.js';
import type { SummarySchedule } from './schedule.js';

const TIME_OF_DAY = /^(\d\d?)(?:[:.]([0-5]\d)(?::00)?)? ?([ap]m)?$/;

/** A lone number could be morning or evening, so it is not read. */
function readTime(typed: string): string | undefined {
  const [, hours, minutes, half] = TIME_OF_DAY.exec(typed.toLowerCase().replace(/^24[:.]00$/, '00:00')) ?? [];
  const hour = (minutes ?? half) ? hourOf(Number(hours), half) : undefined;
  return hour === undefined ? undefined : `${String(hour).padStart(2, '0')}:${minutes ?? '00'}`;
}

const readWith = (read: (typed: string) => string | undefined, expected: string) =>
  line(64).transform((typed, context) => {
    const value = read(typed);
    if (value === undefined) context.addIssue({ code: 'custom', message: `must be ${expected}` });
    return value ?? z.NEVER;
  });

export const DailySummary = z
  .strictObject({
    time: readWith(readTime, 'a time of day such as 22:00').describe('When its day ends, such as 22:00.'),
    time_zone: readWith((typed) => zoneNamed(typed)?.name, 'a zone such as Europe/Prague').describe(
      'Such as Europe/Prague.',
    ),
  })
  .transform(({ time, time_zone: zone }): SummarySchedule => ({ time, zone }));
