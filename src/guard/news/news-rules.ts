/** What an account's news rules make of a calendar. Pure. */
import {
  ALL_CURRENCIES,
  completeUntilMs,
  endOf,
  eventsBetween,
  isAtLeast,
  lastCompleteMs,
  type Calendar,
  type NewsEvent,
} from '../../news/calendar.js';
import { currencyNamed } from '../../news/currencies.js';
import type { Limits } from '../../trading/limits.js';
import type { SymbolSpec } from '../../trading/records.js';
import { barredFromMs, DEFAULT_ACTION, type ClosedWindow } from '../closed-window.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;

/** Undefined if they cannot be told, and then every event counts. */
export type Currencies = readonly string[] | undefined;

/** The windows that overlap the time from `fromMs` to `toMs`, the earliest first. None is cut to it. */
export function newsWindows(
  limits: Limits,
  calendar: Pick<Calendar, 'events'>,
  fromMs: number,
  toMs: number,
): ClosedWindow[] {
  const windows = (limits.news ?? []).flatMap(({ impact, minutes_before, minutes_after, action = DEFAULT_ACTION }) => {
    const [beforeMs, afterMs] = [minutes_before * MINUTE_MS, minutes_after * MINUTE_MS];
    return eventsBetween(calendar, fromMs - afterMs, toMs + beforeMs)
      .filter((event) => isAtLeast(impact, event))
      .map((event): ClosedWindow => ({
        rule: 'news',
        fromMs: event.atMs - beforeMs,
        toMs: endOf(event) + afterMs,
        action,
        currency: event.currency === ALL_CURRENCIES ? undefined : event.currency,
        title: event.title,
      }));
  });
  return windows.filter((window) => window.toMs > fromMs).sort((a, b) => a.fromMs - b.fromMs);
}

/** Without the broker's currencies, pass only the name. */
export function currenciesOf(
  spec: Pick<SymbolSpec, 'name'> & Partial<Pick<SymbolSpec, 'currency_base' | 'currency_profit'>>,
  { symbol_currencies: chosen = {} }: Limits,
): Currencies {
  const { name, currency_base: base = '', currency_profit: profit = '' } = spec;
  if (Object.hasOwn(chosen, name)) return chosen[name]?.map((code) => currencyNamed(code) ?? code);
  if (!currencyNamed(profit)) return undefined;
  // A broker that sells a pair as a CFD can give its profit currency as its base too, so the name is read as well.
  const pair = [name.slice(0, 3), name.slice(3, 6)].map(currencyNamed);
  const found = [currencyNamed(base), ...(pair.every(Boolean) ? pair : []), currencyNamed(profit)];
  return [...new Set(found.filter((code) => code !== undefined))];
}

/** Whether a window or an event is one for a symbol with these currencies. */
export function bearsOn({ currency = ALL_CURRENCIES }: { currency?: string }, currencies: Currencies): boolean {
  return currency === ALL_CURRENCIES || (currencies?.includes(currency) ?? true);
}

/** When entries are barred for an event, by all rules together. Undefined if no rule takes the event up. */
export function windowAround(limits: Limits, event: NewsEvent): { fromMs: number; toMs: number } | undefined {
  const windows = newsWindows(limits, { events: [event] }, -Infinity, Infinity);
  if (windows.length === 0) return undefined;
  return { fromMs: Math.min(...windows.map(barredFromMs)), toMs: Math.max(...windows.map(({ toMs }) => toMs)) };
}

/**
 * The first event whose window is not over, with that window. For an account without a news rule it is the next event
 * of high impact, and has no window.
 */
export function nextEvent(
  limits: Limits,
  calendar: Calendar,
  nowMs: number,
  currencies?: Currencies,
): (NewsEvent & { window?: { fromMs: number; toMs: number } }) | undefined {
  const event = calendar.events.find((each) => {
    const endMs = limits.news ? windowAround(limits, each)?.toMs : each.impact === 'high' ? endOf(each) : undefined;
    return endMs !== undefined && endMs > nowMs && bearsOn(each, currencies);
  });
  return event && { ...event, window: windowAround(limits, event) };
}

/**
 * When the calendar stops being enough for the rules: `minutes_before` ahead of its end, since an event just after that
 * would already bar entries. It is at most `nowMs` if that has happened, and Infinity without a news rule.
 */
export function runsOutAtMs({ news }: Limits, calendar: Calendar, nowMs: number): number {
  if (!news) return Infinity;
  return (completeUntilMs(calendar, nowMs) ?? nowMs) - longestLeadMs(news);
}

/**
 * The time after the calendar runs out, in which a pending order could fill at an event that nobody has listed. Its end
 * is not known, so it is kept one to two hours ahead. Undefined if no rule takes orders off.
 */
export function outOfDateWindow(limits: Limits, calendar: Calendar, nowMs: number): ClosedWindow | undefined {
  const news = limits.news?.filter(({ action }) => action !== 'bar_entries') ?? [];
  if (news.length === 0) return undefined;
  const endMs = completeUntilMs(calendar, nowMs) ?? lastCompleteMs(calendar, nowMs);
  const toMs = (Math.floor(Math.max(endMs, nowMs) / HOUR_MS) + 2) * HOUR_MS;
  return { rule: 'news', action: 'pull_orders', fromMs: endMs - longestLeadMs(news), toMs };
}

const longestLeadMs = (news: NonNullable<Limits['news']>) =>
  Math.max(...news.map((rule) => rule.minutes_before)) * MINUTE_MS;

export function isOutOfDate(limits: Limits, calendar: Calendar, nowMs: number): boolean {
  return runsOutAtMs(limits, calendar, nowMs) <= nowMs;
}
