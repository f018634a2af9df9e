import type { WindowAction } from '../trading/limits.js';
import type { WindowRule } from '../trading/vocabulary.js';

/** A time in which an account may open nothing, on all symbols or on those of one currency. */
export interface ClosedWindow {
  rule: WindowRule;
  fromMs: number;
  toMs: number;
  action: WindowAction;
  /** Undefined for every symbol. */
  currency?: string;
  /** The news event's. It is text from outside. */
  title?: string;
}

/** A pending order that fills in a window is an entry in it, so by default it is taken off for that time. */
export const DEFAULT_ACTION: WindowAction = 'pull_orders';

/** Orders are taken off and positions closed this long before a window, since a firm punishes a fill or a close in it. */
export const LEAD_MS = 60_000;

/** When Fillgate begins to act on a window. The weekend's time is the owner's choice of that moment already. */
export function actedOnFromMs({ rule, action, fromMs }: ClosedWindow): number {
  return action === 'bar_entries' || rule === 'flatten_before_weekend' ? fromMs : fromMs - LEAD_MS;
}

/** An entry that is made while the account is being flattened would only be closed again. */
export function barredFromMs(window: ClosedWindow): number {
  return window.action === 'flatten' ? actedOnFromMs(window) : window.fromMs;
}
