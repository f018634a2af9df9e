import type { WindowAction } from '../trading/limits.js';

/** A time in which an account may open nothing, on all symbols or on those of one currency. */
export interface ClosedWindow {
  rule: 'news' | 'blackouts' | 'trading_hours' | 'flatten_before_weekend';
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
