export const NONE = '–';
const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
const cents = new Intl.NumberFormat('en-US', {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  signDisplay: 'negative',
});
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function money(amount: number | null | undefined, currency?: string | null): string {
  return amount == null ? NONE : [cents.format(amount), currency].filter(Boolean).join(' ');
}

export function signedMoney(amount: number | null | undefined, currency?: string | null): string {
  return (Math.round((amount ?? 0) * 100) > 0 ? '+' : '') + money(amount, currency);
}

/** In the browser's own zone. */
export const moment = (iso: string | null | undefined) => (iso ? moments.format(new Date(iso)) : NONE);

/** In the browser's zone, as a date and time field takes it. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

export function elapsed(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 2 * MINUTE_MS) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 2 * HOUR_MS) return `${Math.round(ms / MINUTE_MS)} minutes`;
  return ms < 2 * DAY_MS ? `${(ms / HOUR_MS).toFixed(1)} hours` : `${(ms / DAY_MS).toFixed(1)} days`;
}

/** MT5 writes a level that is not set as 0. */
export const level = (price: number) => (price === 0 ? NONE : String(price));

export const words = (code: string) => code.replaceAll('_', ' ');

export const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();
