/** Whether the news bars a trade at this moment. Pure. */
import type { Calendar } from '../../news/calendar.js';
import type { IntentOf } from '../../trading/intent.js';
import type { Breach, Limits } from '../../trading/limits.js';
import type { Order } from '../../trading/records.js';
import { stakeOfOrder } from '../../trading/risk.js';
import { widensStop } from '../../trading/stops.js';
import { barredFromMs, LEAD_MS } from '../closed-window.js';
import { bearsOn, isOutOfDate, newsWindows, type Currencies } from './news-rules.js';

/** A run of windows that touch one another is followed this far, to say when entries are possible again. */
const LOOK_AHEAD_MS = 7 * 86_400_000;

/** With no currencies, `[]`, it finds what bars every symbol. */
export function newsBreach(
  limits: Limits,
  calendar: Calendar,
  currencies: Currencies,
  nowMs: number,
): Breach | undefined {
  const value = new Date(nowMs).toISOString();
  if (isOutOfDate(limits, calendar, nowMs)) return { rule: 'news', limit: null, value, news: 'out_of_date' };
  const windowsUntil = (toMs: number) =>
    newsWindows(limits, calendar, nowMs, toMs).filter((window) => bearsOn(window, currencies));
  const open = windowsUntil(nowMs + LEAD_MS).find((window) => barredFromMs(window) <= nowMs);
  if (!open) return undefined;
  const untilMs = windowsUntil(nowMs + LOOK_AHEAD_MS).reduce(
    (endMs, window) => (barredFromMs(window) <= endMs ? Math.max(endMs, window.toMs) : endMs),
    open.toMs,
  );
  const { title = '', currency } = open;
  return { rule: 'news', limit: new Date(untilMs).toISOString(), value, news: { title, currency } };
}

/** An order that is moved, or given another lifetime, can fill where it would not have. */
export function addsRiskTo(order: Order, change: IntentOf<'modify'>): boolean {
  const { price = order.price_open, stoplimit = order.price_stoplimit, sl } = change;
  const { type_time = order.type_time, expiration = order.time_expiration } = change;
  if (price !== order.price_open || stoplimit !== order.price_stoplimit) return true;
  if (type_time !== order.type_time || expiration !== order.time_expiration) return true;
  return widensStop({ type: stakeOfOrder(order).side, sl: order.sl }, sl);
}
