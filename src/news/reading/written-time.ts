/** The parts of a date and a time, as spreadsheets and people write them. Nothing is guessed here. */
import { Info } from 'luxon';
import { hourOf } from '../../platform/api/future-time.js';

export interface WrittenTime {
  year: number;
  /** With `isOrderOpen`, the first number, and `month` the second: which is which has to be found out. */
  day: number;
  month: number;
  isOrderOpen?: true;
  /** Undefined for "All Day", "Tentative" or no time at all. */
  clock?: { hour: number; minute: number; second: number };
  /** What follows the time, such as `Z` or `+02:00`. */
  zone?: string;
}

const MONTHS = Info.months('long', { locale: 'en' }).map((name) => name.toLowerCase());
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
const NAME = String.raw`(?<name>[a-z]{3,9})\.?`;
const YEAR = String.raw`(?<year>\d{4}|\d\d)`;
const DATES = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<year>20\d\d)(?<month>\d\d)(?<day>\d\d)`,
  // Wherever dates are written with points, the day comes first.
  String.raw`(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?${YEAR}`,
  String.raw`(?<day>\d\d?)(?<open>[-/])(?<month>\d\d?)[-/]${YEAR}`,
  String.raw`${DAY}\.?[-/ ]?${NAME},?[-/ ]?${YEAR}`,
  String.raw`${NAME}[-/ ]${DAY},?[-/ ]${YEAR}`,
].map((date) => new RegExp(String.raw`^${date}(?:(?:,? (?:at )?|t)(?<rest>.+))?$`));

const CLOCK = /^(\d\d?)(?:[:.h]([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?)?(?: ?([ap])\.?m\b\.?)? ?([a-z+-].*)?$/;
const NO_TIME = /^(all[- ]?day|tentative|tb[acd]|day \d|n\/a|-+|)$/;

/** `text` is tidied. Undefined if it is not a date, alone or with a time. */
export function readWrittenTime(text: string): WrittenTime | undefined {
  const typed = text.toLowerCase().replace(WEEKDAY, '');
  const parts = DATES.map((date) => date.exec(typed)?.groups).find(Boolean);
  if (!parts) return undefined;
  const { year = '', day, month, name, open, rest = '' } = parts;
  const date: WrittenTime = {
    year: Number(year.padStart(4, '20')),
    day: Number(day),
    month: name ? MONTHS.findIndex((each) => each.startsWith(name)) + 1 : Number(month),
    ...(open && { isOrderOpen: true }),
  };
  if (NO_TIME.test(rest)) return date;
  const [, hours, minutes, seconds, half, zone] = CLOCK.exec(rest) ?? [];
  const hour = hourOf(Number(hours), half && `${half}m`);
  // A lone number could be morning or evening.
  if (hour === undefined || (!minutes && !half)) return undefined;
  return { ...date, clock: { hour, minute: Number(minutes ?? 0), second: Number(seconds ?? 0) }, zone };
}

/** For a date and a time in two columns. A spreadsheet can add midnight to the one, or the date to the other. */
export function readDateAndTime(date: string, time: string): WrittenTime | undefined {
  const day = date.replace(/[ T](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? ?AM)$/i, '');
  const together = readWrittenTime(`${day} ${time}`.trim());
  if (together) return together;
  const whole = readWrittenTime(time);
  return whole?.clock && whole.year === readWrittenTime(day)?.year ? whole : undefined;
}
