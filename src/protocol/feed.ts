/** What a gateway can ask a host to push about an account, and what it then gets. */
import { z } from 'zod';
import type { Deal, Order, Position, SymbolSpec, Tick } from '../trading/records.js';
import type { AccountReport } from './account.js';

const MAX_FOLLOWED_SYMBOLS = 2000;

/** How long after its own time a deal can reach the terminal's history and still be pushed. */
export const LATE_DEAL_MS = 3_600_000;

/** A host says at most this often that an account has traded. */
export const TRADED_EVERY_MS = 1000;

export const FeedParts = z.object({
  figures: z.boolean(),
  /** The positions and the orders. */
  lists: z.boolean(),
  deals: z.boolean(),
  symbols: z.array(z.string()).max(MAX_FOLLOWED_SYMBOLS),
  /** Trades are to be noticed as soon as they can be. A host that does not know this field keeps its usual pace. */
  urgent: z.boolean().optional(),
});
export type FeedParts = z.infer<typeof FeedParts>;

/** All that any of them asks for. */
export function mergeParts(all: Iterable<FeedParts>): FeedParts {
  const each = [...all];
  return {
    figures: each.some(({ figures }) => figures),
    lists: each.some(({ lists }) => lists),
    deals: each.some(({ deals }) => deals),
    symbols: [...new Set(each.flatMap(({ symbols }) => symbols))].slice(0, MAX_FOLLOWED_SYMBOLS),
    urgent: each.some(({ urgent }) => urgent),
  };
}

export type AccountFigures = Omit<AccountReport, 'state'>;

export interface OpenLists {
  orders: Order[];
  positions: Position[];
}

/** Holds only the parts that have changed. Each replaces the last of its kind, except that deals add up. */
export interface AccountChange {
  account: string;
  figures?: AccountFigures;
  lists?: OpenLists;
  /** The rules of a symbol come before its first tick, and again every few seconds while its price moves. */
  quotes?: { symbol: string; tick: Tick; spec?: SymbolSpec }[];
  /** The symbols whose last quote no longer holds, because the terminal has no price for them now. */
  unpriced?: string[];
  /** Those that have newly reached the history, oldest first. */
  deals?: Deal[];
  /** Deals are pushed from now on. Earlier ones have to be read from the history. */
  dealsBegin?: true;
}

export interface EquityReading {
  account: string;
  balance: number;
  equity: number;
}
