/** MT5 updates its four lists one after another, so a trade can be missing from any of them for a while. */
import type { Ticket } from '../../trading/records.js';
import type { PaperBooks } from './books.js';
import type { TradeContext } from './trade-context.js';
import type { Lag } from './entries.js';

export const LISTS = ['positions', 'orders', 'historyOrders', 'deals'] as const;
export type TerminalList = (typeof LISTS)[number];

const MAX_LAGS = 100;

/** Runs `change`, and keeps what it does out of these lists for `ms`. */
export function withLag<Result>(
  context: TradeContext,
  lists: readonly TerminalList[],
  ms: number,
  change: () => Result,
): Result {
  const { books } = context;
  const [positions, orders, postedBefore] = [new Map(books.positions), new Map(books.orders), books.unsaved.length];
  const result = change();

  const lag: Lag = { untilUtcMs: context.nowUtcMs + ms, positions: [], orders: [], historyOrders: [], deals: [] };
  for (const [kind, value] of books.unsaved.slice(postedBefore)) {
    if (kind === 'position') lag.positions.push([value.ticket, positions.get(value.ticket) ?? null]);
    if (kind === 'position_closed') lag.positions.push([value, positions.get(value) ?? null]);
    if (kind === 'order' || kind === 'order_done') lag.orders.push([value.ticket, orders.get(value.ticket) ?? null]);
    if (kind === 'order_done') lag.historyOrders.push(value.ticket);
    if (kind === 'deal') lag.deals.push(value.ticket);
  }
  for (const list of LISTS) if (!lists.includes(list)) lag[list] = [];
  books.post('lags', [...books.lags, lag].slice(-MAX_LAGS));
  return result;
}

/** Open records as they stood before the lagging sends. */
export function asBefore<Item>(current: ReadonlyMap<Ticket, Item>, earlier: [Ticket, Item | null][]): Item[] {
  if (earlier.length === 0) return [...current.values()];
  const shown = new Map(current);
  // The oldest lag has the last word.
  for (const [ticket, item] of earlier.toReversed()) {
    if (item) shown.set(ticket, item);
    else shown.delete(ticket);
  }
  return [...shown.values()];
}

export function withoutLagging<Item extends { ticket: Ticket }>(
  books: PaperBooks,
  list: 'historyOrders' | 'deals',
  items: Item[],
): Item[] {
  const hidden = new Set(books.lags.flatMap((lag) => lag[list]));
  return hidden.size === 0 ? items : items.filter((item) => !hidden.has(item.ticket));
}
