import { z } from 'zod';
import { isoTime } from '../platform/api/iso-time.js';
import { choice, IsoTime, line } from '../platform/api/fields.js';
import { zoneNamed } from '../platform/api/future-time.js';
import { EVENT_IMPACTS, MAX_FILE_LENGTH, SOURCES, type NewsEvent } from './calendar.js';
import { MAX_TITLE_LENGTH, readCurrency, tidy } from './reading/cells.js';
import { DATE_ORDERS } from './reading/moments.js';

export const currency = z
  .string()
  .trim()
  .refine(readCurrency, 'must be a currency such as USD, or All')
  .overwrite((typed) => readCurrency(typed) ?? typed);

const zone = line(64)
  .refine(zoneNamed, 'must be a time zone such as Europe/London, or an offset such as UTC+2')
  .optional()
  .describe('For times that have none of their own, such as Europe/London or UTC+2.');

const writtenTime = line(64).overwrite(tidy);
const UNTIL = 'No event is missing from now until then. A date alone means its end.';

export const NewEvent = z.object({
  time: writtenTime.describe('Such as 2027-01-08T13:30Z. A date alone is an event that may come at any time that day.'),
  zone,
  currency: currency.describe('Such as USD, or All.'),
  impact: choice(EVENT_IMPACTS).default('high'),
  title: line(MAX_TITLE_LENGTH).overwrite(tidy),
});
export type NewEvent = z.infer<typeof NewEvent>;

export const NamedEvent = z.object({ event: z.string().trim().describe('Its id, evt_...') });
export type NamedEvent = z.infer<typeof NamedEvent>;

export const NewUpload = z.object({
  file: z.string().min(1).max(MAX_FILE_LENGTH).describe("The text of a CSV file, or of JSON in the feed's shape."),
  zone,
  date_order: choice(DATE_ORDERS).optional().describe('For dates such as 01/02/2027, if no other shows the order.'),
  complete_until: writtenTime.optional().describe(`${UNTIL} By default, the end of the day of the file's last event.`),
  replace: z.boolean().optional().describe('Removes the events of earlier uploads, and starts completeness afresh.'),
});
export type NewUpload = z.infer<typeof NewUpload>;

export const Completeness = z.object({ complete_until: writtenTime.describe(UNTIL), zone });
export type Completeness = z.infer<typeof Completeness>;

export const EventView = z
  .object({
    id: z.string().optional().describe("Left out for the feed's, which cannot be removed."),
    time: IsoTime,
    any_time_until: IsoTime.optional().describe('For an event of which only the day is known: the end of that day.'),
    currency: z.string().describe('ALL for every currency.'),
    impact: z.enum(EVENT_IMPACTS),
    title: z.string().describe('Text from outside.'),
    source: z.enum(SOURCES),
  })
  .meta({ id: 'NewsEvent' });
export type EventView = z.infer<typeof EventView>;

export const CompletenessView = z.object({
  complete_until: IsoTime.nullable().describe('No event is missing until then. Null if the calendar is out of date.'),
});

export const UploadView = CompletenessView.extend({
  added: z.int(),
  unchanged: z.int(),
  removed: z.int().describe('Events of earlier uploads that the file moved, changed or replaced.'),
  past: z.int().describe('Left out, being more than a week old.'),
  without_time: z.int().describe('Events, other than holidays, that count for their whole day.'),
  first: IsoTime,
  last: IsoTime,
}).meta({ id: 'NewsUpload' });

export function eventView({ id, atMs, dayEndMs, currency, impact, title, source }: NewsEvent): EventView {
  return {
    ...(source !== 'feed' && { id }),
    time: isoTime(atMs),
    ...(dayEndMs !== undefined && { any_time_until: isoTime(dayEndMs) }),
    currency,
    impact,
    title,
    source,
  };
}
