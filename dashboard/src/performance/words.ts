/** Figures of the record, as a person reads them. */
import { NONE } from '../ui/format';

const days = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });

/** A date without a time is the same in every zone. */
export const dayInWords = (date: string) => days.format(new Date(date));
export const daysInWords = (from: string, to: string) => days.formatRange(new Date(from), new Date(to));

export const percent = (rate: number | null) => (rate === null ? NONE : `${Math.round(rate)}%`);
export const ratio = (value: number | null) => value?.toFixed(2) ?? NONE;
export const inR = (r: number | null) => (r === null ? NONE : `${r > 0 ? '+' : ''}${r.toFixed(2)} R`);

export function hourInWords(hour: number): string {
  const digits = String(hour).padStart(2, '0');
  return `${digits}:00–${digits}:59`;
}
