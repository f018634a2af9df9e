/**
 * What the books are made of, in memory and on disk: replaying an account's entries in order gives its state.
 * These shapes are a released file format. A change that old files do not satisfy needs a new `BOOKS_VERSION`.
 */
import type { PaperFault, PaperSettings } from '../../protocol/paper.js';
import type { Deal, Order, Position, Ticket, TradeRequest } from '../../trading/records.js';
import type { OrderType } from '../../trading/vocabulary.js';
import type { Quote } from './price-feed.js';

export const BOOKS_FORMAT = 'fillgate-paper-books';
export const BOOKS_VERSION = 1;

/** What is fixed when the account is made. */
export interface Charter {
  login: Ticket;
  settings: PaperSettings;
}

/** A position without the fields that follow the price. A missing `swap` is 0. */
export type OpenPosition = Omit<Position, 'price_current' | 'profit' | 'swap'> & { swap?: number };

/** The broker's own orders are always of a known type. */
export type BookedOrder = Order & { type: OrderType };

export interface StoredFault extends PaperFault {
  /** When a condition that was given `ms` ends. */
  untilUtcMs?: number;
}

/** Work that a fault has put off. */
export type Job = { dueUtcMs: number } & (
  | { kind: 'execute'; request: TradeRequest; late?: true }
  | { kind: 'fill'; order: Ticket; request: TradeRequest }
  | { kind: 'reject'; order: Ticket }
);

/** What one send changed, for as long as the terminal's lists are not to show it. */
export interface Lag {
  untilUtcMs: number;
  /** Each as it was before the send; null if it was not there. */
  positions: [Ticket, OpenPosition | null][];
  orders: [Ticket, BookedOrder | null][];
  historyOrders: Ticket[];
  deals: Ticket[];
}

export type Entry =
  // Each of these two adds a record, or replaces the one with its ticket.
  | ['position', OpenPosition]
  | ['order', BookedOrder]
  | ['position_closed', Ticket]
  // Moves an order to history.
  | ['order_done', BookedOrder]
  // The balance and the credit are sums of these.
  | ['deal', Deal]
  // Each of the rest replaces the last of its kind.
  | ['sends', number]
  // The broker's day, counted from 1970, up to whose start swap has been charged.
  | ['swap_day', number]
  | ['held', (Quote & { symbol: string })[]]
  | ['faults', StoredFault[]]
  | ['jobs', Job[]]
  | ['lags', Lag[]];

export type EntryValue<Kind extends Entry[0]> = Extract<Entry, [Kind, unknown]>[1];
