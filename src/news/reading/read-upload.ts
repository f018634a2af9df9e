/** Reads an uploaded calendar whole, or refuses it with the line and the cause. Pure. */
import { DateTime } from 'luxon';
import { ApiError, invalidField } from '../../platform/errors.js';
import { byTime, joinSpans, MAX_AHEAD_DAYS, MAX_EVENTS, weekOf, type Announcement, type Span } from '../calendar.js';
import { readCurrency, readImpact, readTitle, shown } from './cells.js';
import { MomentReader, provenOrder, type DateOrder } from './moments.js';
import { rowsOfCsv, rowsOfJson, type Row } from './rows.js';
import { readDateAndTime, type WrittenTime } from './written-time.js';

export interface Upload {
  /** The earliest first. */
  events: Announcement[];
  /** From the start of its first event's day to the end of its last one's. */
  days: Span;
  /** Each week that has an event, and the last of them to the end of `days`. */
  covers: Span[];
}

interface Hints {
  zone?: string;
  date_order?: DateOrder;
}

const refusal = ({ place }: Row, why: string) => invalidField('file', `cannot be read at ${place}: ${why}`);
const timeIn = ({ date, time }: Row) => shown(`${date} ${time}`.trim());

export function readUpload(text: string, hints: Hints, nowMs: number): Upload {
  const rows = rowsOf(text).map((row) => ({ row, written: writtenTimeOf(row) }));
  const order = hints.date_order ?? provenOrder(rows.map(({ written }) => written));
  if (order === 'mixed') throw invalidField('file', 'has dates with the day first, and others with the month first');
  const reader = new MomentReader(order);

  const events = rows.map(({ row, written }): Announcement => {
    const facts = factsOf(row);
    const moment = reader.read(written, row.zone || hints.zone);
    if ('atMs' in moment) {
      if (moment.atMs <= nowMs + MAX_AHEAD_DAYS * 86_400_000) return { ...moment, ...facts };
      throw refusal(row, `${timeIn(row)} is more than ${MAX_AHEAD_DAYS} days ahead`);
    }
    if (!moment.ask) throw refusal(row, `${timeIn(row)} ${moment.why}`);
    const problem = { field: moment.ask, message: `is needed to read ${timeIn(row)} at ${row.place}` };
    throw new ApiError('invalid_request', `At ${row.place}, ${timeIn(row)} ${moment.why}.`, { problems: [problem] });
  });
  return { events: events.sort(byTime), ...spansOf(events, reader.lastZone) };
}

function rowsOf(text: string): Row[] {
  if (text.includes('\0')) throw invalidField('file', 'is not text in UTF-8. Save it as "CSV UTF-8"');
  const rows = /^\s*(\[\s*[{\]]|\{)/.test(text) ? rowsOfJson(text) : rowsOfCsv(text);
  if (!rows) throw invalidField('file', 'begins as JSON, but is not a whole list of events');
  if (rows.length === 0) throw invalidField('file', 'has no events');
  if (rows.length > MAX_EVENTS) throw invalidField('file', `has ${rows.length} events, and may have ${MAX_EVENTS}`);
  return rows;
}

function writtenTimeOf(row: Row): WrittenTime {
  const written = readDateAndTime(row.date, row.time);
  if (written) return written;
  if (row.date === '' && !/\d{4}/.test(row.time)) throw refusal(row, 'it has no date. Every event needs its own');
  throw refusal(row, `${timeIn(row)} is not a date with its year and a time, such as 2027-01-08 13:30`);
}

function factsOf(row: Row): Pick<Announcement, 'currency' | 'impact' | 'title'> {
  const [currency, impact, title] = [readCurrency(row.currency), readImpact(row.impact), readTitle(row.title)];
  if (!currency) throw refusal(row, `${shown(row.currency)} is not a currency such as USD, or All`);
  if (!impact) throw refusal(row, `the impact ${shown(row.impact)} is not High, Medium, Low or Holiday`);
  if (!title) throw refusal(row, 'it has no title');
  return { currency, impact, title };
}

/** A week without an event is left out, so that one event far ahead does not vouch for the weeks before it. */
function spansOf(events: readonly Announcement[], zone: DateTime['zone']): Pick<Upload, 'days' | 'covers'> {
  const dayOf = (event?: Announcement) => DateTime.fromMillis(event?.atMs ?? 0, { zone });
  const days = {
    fromMs: dayOf(events[0]).startOf('day').toMillis(),
    toMs: dayOf(events.at(-1)).endOf('day').toMillis() + 1,
  };
  const weeks: Span[] = [];
  for (const { atMs } of events) if (atMs >= (weeks.at(-1)?.toMs ?? -Infinity)) weeks.push(weekOf(atMs, zone));
  return { days, covers: joinSpans(weeks.map(({ fromMs, toMs }) => ({ fromMs, toMs: Math.min(toMs, days.toMs) }))) };
}
