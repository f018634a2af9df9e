/** How a module hears of an account's prices, positions and deals without asking the terminal for them. */
import type { Topic } from '../platform/events.js';
import { extensionPoint } from '../platform/extensions.js';
import type { AccountInfo, Deal, Order, Position, SymbolSpec, Tick } from '../trading/records.js';

/** An account as its host last pushed it. It tells when to act. Before a trade is made, the terminal is read afresh. */
export interface LiveAccount {
  id: string;
  /** Undefined until the terminal has been read once. */
  info?: AccountInfo;
  /** Their `profit` and `price_current` are as old as the last change of the list. */
  positions?: readonly Position[];
  orders?: readonly Order[];
  /** Of the symbols that someone wants and that have a price. */
  quotes: ReadonlyMap<string, { tick: Tick; spec: SymbolSpec }>;
}

/** A price, and when it reached this process. */
export interface PushedQuote {
  symbol: string;
  tick: Tick;
  atMs: number;
}

/** `figures` is `info`. `trades` is any change of the positions, the orders or the deals. */
export type ChangeKind = 'figures' | 'trades' | 'quotes';

/** An account that a consumer wants followed. `data` is handed back with each change, which spares it a query. */
export interface Interest<Data = undefined> {
  account: string;
  symbols?: readonly string[];
  /** Has an MT5 terminal asked for new trades up to 40 times a second, where twice is usual. */
  urgent?: boolean;
  data: Data;
}

export interface FeedConsumer<Data = undefined> {
  /** Asked for all accounts at the start and every few seconds, and for `only` some after `INTEREST_CHANGED`. */
  interests(only?: readonly string[]): Promise<Interest<Data>[]>;
}

export interface ConsumerOptions {
  /** Unique, and in words that an operator understands. */
  name: string;
  on: readonly ChangeKind[];
  /** Set by a consumer that must hear of every deal. Its place in the history is stored under this name. */
  dealCursor?: string;
  /** Set by a consumer that must hear of every pushed price, and not only of the latest. */
  everyQuote?: true;
  /** Events after which the account's interest is read again, as it is after `INTEREST_CHANGED`. */
  rereadOn?: readonly Topic<{ account: string }>[];
}

/**
 * `deals` are those not yet handed over. After a crash or a failed call, some come a second time. `quotes` were pushed
 * since the last call, oldest first, and come only once.
 */
export type Consume<Data> = (
  live: LiveAccount,
  data: Data,
  deals: readonly Deal[],
  quotes: readonly PushedQuote[],
) => Promise<unknown>;

/**
 * Marks the method that is called when a followed account changes, when its interest changes, and when its terminal
 * connects. It is called only while the terminal is connected, and one call at a time for each account. If it returns a
 * number it is called again after so many milliseconds, and if it throws, after a second. One worker follows each
 * account, but the method must be safe in two at a time.
 */
export const ConsumesFeed = extensionPoint<Consume<never>, ConsumerOptions, FeedConsumer<unknown>>('ConsumesFeed');

/**
 * To be published once a change is committed that alters what `interests` returns. Without a consumer or an account it
 * stands for all of them.
 */
export const INTEREST_CHANGED: Topic<{ consumer?: string; account?: string }> = { name: 'interest_changed' };

/** The key under which the feed runs a consumer in `KeyedTasks`. A direct call under the same key takes turns with it. */
export function consumerTaskKey(consumer: string, account: string): string {
  return `${consumer} on ${account}`;
}
