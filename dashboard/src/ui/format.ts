const NONE = '–';
const cents = new Intl.NumberFormat('en-US', {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  signDisplay: 'negative',
});
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function money(amount: number | null | undefined, currency?: string | null): string {
  return amount == null ? NONE : [cents.format(amount), currency].filter(Boolean).join(' ');
}

/** In the browser's own zone. */
export const moment = (iso: string | null | undefined) => (iso ? moments.format(new Date(iso)) : NONE);

/** In the browser's zone, as a date and time field takes it. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function elapsed(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} minutes`;
}

/** MT5 writes a level that is not set as 0. */
export const level = (price: number) => (price === 0 ? NONE : String(price));

export const words = (code: string) => code.replaceAll('_', ' ');

export const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
