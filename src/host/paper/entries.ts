/**
 * What the books are made of, in memory and on disk: replaying an account's entries in order gives its state.
 * These shapes are a released file format. A change that old files do not satisfy needs a new `BOOKS_VERSION`.
 */
import type { PaperFault, PaperSettings } from '../../protocol/paper.js';
import type { Deal, Order, Position, Ticket, TradeRequest } from '../../trading/records.js';
import type { OrderType } from '../../trading/vocabulary.js';
import type { BidAsk } from './quote-source.js';

export const BOOKS_FORMAT = 'fillgate-paper-books';
export const BOOKS_VERSION = 1;

/** The login and settings that the account was created with. They never change. */
export interface AccountSetup {
  login: Ticket;
  settings: PaperSettings;
}

/** A position without the fields that follow the price. A missing `swap` is 0. */
export type OpenPosition = Omit<Position, 'price_current' | 'profit' | 'swap'> & { swap?: number };

/** An order of the paper broker, whose type is always known, unlike a real terminal's. */
export type BookedOrder = Order & { type: OrderType };

export interface StoredFault extends PaperFault {
  /** When a lasting fault ends, if it was injected with `ms`. */
  untilUtcMs?: number;
}

/** An execution, fill or rejection that a fault has delayed until `dueUtcMs`. */
export type DelayedJob = { dueUtcMs: number } & (
  | { kind: 'execute'; request: TradeRequest; late?: true }
  | { kind: 'fill'; order: Ticket; request: TradeRequest }
  | { kind: 'reject'; order: Ticket }
);

/** The records that one send changed, which a lag fault hides from the terminal's lists until `untilUtcMs`. */
export interface Lag {
  untilUtcMs: number;
  /** Each as it was before the send; null if it was not there. */
  positions: [Ticket, OpenPosition | null][];
  orders: [Ticket, BookedOrder | null][];
  historyOrders: Ticket[];
  deals: Ticket[];
}

/** How much of an archive's two files counts. The last two fields let a read of newer records leave the files alone. */
export interface ArchiveExtent {
  recordBytes: number;
  indexBytes: number;
  lastMsc: number;
  lastPosition: Ticket;
}

/** What stands in the books for the history that has left them: where it ends, its sums, and the last tickets given. */
interface Archived {
  deals: ArchiveExtent;
  orders: ArchiveExtent;
  balance: number;
  credit: number;
  lastOrder: Ticket;
  lastDeal: Ticket;
}

export type BooksEntry =
  // Each of these two adds a record, or replaces the one with its ticket.
  | ['position', OpenPosition]
  | ['order', BookedOrder]
  | ['position_closed', Ticket]
  // Moves an order to history.
  | ['order_done', BookedOrder]
  // The balance and the credit are sums of these.
  | ['deal', Deal]
  // The comment that an order was sent with, where a fault has changed it. It is only for a test to read.
  | ['comment_sent', { order: Ticket; comment: string }]
  // Books that have an archive begin with this.
  | ['archived', Archived]
  // Each of the rest replaces the last of its kind.
  | ['sends', number]
  // The broker's day, counted from 1970, up to whose start swap has been charged.
  | ['swap_day', number]
  | ['held', (BidAsk & { symbol: string })[]]
  | ['faults', StoredFault[]]
  | ['jobs', DelayedJob[]]
  | ['lags', Lag[]];

export type BooksEntryValue<Kind extends BooksEntry[0]> = Extract<BooksEntry, [Kind, unknown]>[1];
