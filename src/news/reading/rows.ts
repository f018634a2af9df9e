/** Finds the rows of a calendar in a spreadsheet's CSV, or in JSON of the feed's shape. */
import { CsvError, parse } from 'csv-parse/sync';
import { isRecord } from '../../platform/api/validate.js';
import { zoneNamed } from '../../platform/api/future-time.js';
import { invalidField } from '../../platform/errors.js';
import { tidy } from './cells.js';

/** Each column's names, without case, spaces or punctuation. If a file has several of them, the first is taken. */
const HEADINGS = {
  date: [
    'date',
    'eventdate',
    'releasedate',
    'startdate',
    'datetime',
    'dateandtime',
    'timestamp',
    'when',
    'start',
    'day',
  ],
  time: ['time', 'eventtime', 'releasetime', 'starttime'],
  zone: ['timezone', 'zone', 'tz'],
  currency: ['currency', 'currencycode', 'ccy', 'cur', 'curr', 'country'],
  impact: ['impact', 'importance', 'imp', 'volatility', 'priority'],
  title: ['title', 'event', 'eventname', 'eventtitle', 'name', 'news', 'description'],
};
type Column = keyof typeof HEADINGS;
const COLUMNS = Object.keys(HEADINGS) as Column[];

/** Its cells are tidied, and empty where the file has none. `place` is such as "line 4". */
export type Row = Record<Column, string> & { place: string };

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_ROWS_ABOVE_HEADER = 30;
/** As in "Time (UTC)" or "time_gmt". */
const REMARK = /\((.*)\)$|[ _-]((?:utc|gmt)[-+:\d]*)$/i;

const plain = (heading: string) =>
  heading
    .replace(REMARK, '')
    .replace(/[^a-z]/gi, '')
    .toLowerCase();

/** Where each column is, or -1. */
function columnsIn(headings: readonly string[]): Record<Column, number> {
  const names = headings.map(plain);
  const find = (column: Column) => HEADINGS[column].map((name) => names.indexOf(name)).find((at) => at >= 0) ?? -1;
  return Object.fromEntries(COLUMNS.map((column) => [column, find(column)])) as Record<Column, number>;
}

function lacking(at: Record<Column, number>): string[] {
  const needed = { date: Math.max(at.date, at.time), currency: at.currency, impact: at.impact, title: at.title };
  return Object.entries(needed).flatMap(([column, index]) => (index < 0 ? column : []));
}

function rowOf(cells: readonly string[], at: Record<Column, number>, place: string): Row {
  const named = Object.fromEntries(COLUMNS.map((column) => [column, cells[at[column]] ?? '']));
  return { ...(named as Record<Column, string>), place };
}

/** Undefined if the text is not a list in JSON. */
export function rowsOfJson(text: string): Row[] | undefined {
  let items: unknown;
  try {
    items = JSON.parse(text.trim());
  } catch {
    return undefined;
  }
  if (!Array.isArray(items)) return undefined;
  return items.map((item, index) => {
    const fields = isRecord(item) ? Object.entries(item) : [];
    const cells = fields.map(([, value]) => (typeof value === 'string' ? tidy(value) : ''));
    return rowOf(cells, columnsIn(fields.map(([name]) => name)), `item ${index + 1}`);
  });
}

export function rowsOfCsv(text: string): Row[] {
  const headers = DELIMITERS.flatMap((delimiter) =>
    recordsOf(text, delimiter, 'header').map(({ cells, line }) => ({ delimiter, cells, line, at: columnsIn(cells) })),
  );
  const [header] = headers.sort((a, b) => lacking(a.at).length - lacking(b.at).length);
  const missing = lacking(header?.at ?? columnsIn([]));
  if (!header || missing.length > 0) {
    const found = header && missing.length < 3 ? `Line ${header.line} lacks ${missing.join(' and ')}` : 'It has none';
    throw invalidField('file', `needs a header row that names the columns date, currency, impact and title. ${found}`);
  }

  const { cells: headings, at } = header;
  const remarks = [at.time, at.date].map((index) =>
    REMARK.exec(headings[index] ?? '')
      ?.slice(1)
      .join('')
      .trim(),
  );
  const zone = remarks.find((remark) => remark && zoneNamed(remark)) ?? '';
  return recordsOf(text, header.delimiter, 'all')
    .filter(({ cells, line }) => line > header.line && cells.some(Boolean) && cells.join() !== headings.join())
    .map(({ cells, line }) => {
      // The cells after a stray separator are all in the wrong column.
      if (cells.slice(headings.length).some(Boolean))
        throw invalidField('file', `has more cells on line ${line} than in its header. Put the title in quotes`);
      const row = rowOf(cells, at, `line ${line}`);
      return { ...row, zone: row.zone || zone };
    });
}

/** The search for the header tries each delimiter, so there it passes over what cannot be read. */
function recordsOf(text: string, delimiter: string, purpose: 'header' | 'all'): { cells: string[]; line: number }[] {
  const records: { cells: string[]; line: number }[] = [];
  try {
    parse(text, {
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      bom: true,
      ltrim: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      ...(purpose === 'header' && { to: MAX_ROWS_ABOVE_HEADER + 1, skip_records_with_error: true }),
      on_record: (cells: string[], { lines }) => void records.push({ cells: cells.map(tidy), line: lines }),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw invalidField('file', `has a quote that is not closed, after line ${records.at(-1)?.line ?? 0}`);
  }
  return records;
}
