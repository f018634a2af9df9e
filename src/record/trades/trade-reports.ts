import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { isId } from '../../platform/ids.js';
import { inDealingOrder } from '../fill.js';
import type { TradeFilter } from '../record.dto.js';
import { StoredFill, StoredTrade } from '../record.entities.js';

/** Each filter and its column. */
const FILTERS = [
  ['strategy', 'strategy'],
  ['symbol', 'symbol_key'],
  ['source', 'source'],
] as const;

const FILLS_AT_EACH_END = 50;

/** The trades that callers ask for. */
@Injectable()
export class TradeReports {
  private readonly trades: Table<StoredTrade>;
  private readonly fills: Table<StoredFill>;

  constructor(private readonly db: Database) {
    this.trades = db.table(StoredTrade);
    this.fills = db.table(StoredFill);
  }

  async find(id: string): Promise<StoredTrade | undefined> {
    return isId('trd', id) ? (await this.trades.select('WHERE id = ?', [id]))[0] : undefined;
  }

  /** The last `count` by their place, from `places.from` up to but without `places.before`. */
  async latest(
    accounts: readonly string[],
    filter: TradeFilter,
    places: { from: string; before: string },
    count: number,
  ) {
    if (accounts.length === 0) return [];
    const given = FILTERS.filter(([field]) => filter[field] !== undefined);
    // Each account's are read from its own stretch of an index. One search over several accounts would sort them all.
    const ofAccount = `(SELECT id, place FROM trades FORCE INDEX (${indexFor(filter)})
      WHERE account_id = ? AND place >= ? AND place < ? ${given.map(([, column]) => `AND ${column} = ?`).join(' ')}
      ORDER BY place DESC LIMIT ?)`;
    const values = [places.from, places.before, ...given.map(([field]) => filter[field]), count];
    const found = await this.db.query<{ id: string }>(
      `SELECT id FROM (${accounts.map(() => ofAccount).join(' UNION ALL ')}) latest ORDER BY place DESC LIMIT ?`,
      [...accounts.flatMap((account) => [account, ...values]), count],
    );
    const trades = found.length > 0 ? await this.trades.select('WHERE id IN (?)', [found.map(({ id }) => id)]) : [];
    return trades.sort((a, b) => (a.place < b.place ? 1 : -1));
  }

  /** Oldest first. A netted position that is never flat can have thousands, of which the first and the last are read. */
  async fillsOf({ id }: StoredTrade): Promise<{ fills: StoredFill[]; leftOut: number }> {
    const end = (order: 'ASC' | 'DESC') =>
      this.fills.select(`WHERE trade_id = ? ORDER BY account_id ${order}, ticket ${order} LIMIT ${FILLS_AT_EACH_END}`, [
        id,
      ]);
    const first = await end('ASC');
    if (first.length < FILLS_AT_EACH_END) return { fills: inDealingOrder(first), leftOut: 0 };
    const last = (await end('DESC')).filter((fill) => !first.some(({ ticket }) => ticket === fill.ticket));
    const all = await this.db.repository(StoredFill).countBy({ tradeId: id });
    return { fills: inDealingOrder([...first, ...last]), leftOut: all - first.length - last.length };
  }
}

/** The one that has the filter's trades in order. A strategy has one source or a few, so that pair needs none. */
function indexFor({ strategy, source, symbol }: TradeFilter): string {
  if (strategy !== undefined) return symbol === undefined ? 'trades_by_strategy' : 'trades_by_strategy_symbol';
  if (source !== undefined) return symbol === undefined ? 'trades_by_source' : 'trades_by_source_symbol';
  return symbol === undefined ? 'trades_in_order' : 'trades_by_symbol';
}
