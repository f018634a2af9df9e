import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import { netOf } from '../../trading/deals.js';
import { sum } from '../../trading/grid.js';
import { groupBy } from '../../trading/group-by.js';
import type { Side } from '../../trading/vocabulary.js';
import { RecordStore } from '../record-store.js';
import { StoredTrade } from '../record.entities.js';
import { firstPlaceAt } from '../trade-ids.js';

const NET = ['profit', 'commission', 'swap', 'fee'].map((part) => `JSON_EXTRACT(figures, '$.${part}')`).join(' + ');

interface Size {
  symbol: string;
  side: Side;
  lots: number;
}

export type RankedTrade = Size & { net: number; strategy: string };

export interface Highlights {
  /** The best and the worst of the trades that ended. They may be the same. */
  extremes: RankedTrade[];
  /** What is open now, by symbol and side. */
  open: (Size & { trades: number })[];
}

/** The trades that a summary names. */
@Injectable()
export class TradeHighlights {
  constructor(
    private readonly db: Database,
    private readonly store: RecordStore,
  ) {}

  /** From `fromMs` up to but without `endMs`. */
  async of(account: string, fromMs: number, endMs: number): Promise<Highlights> {
    const first = (order: 'ASC' | 'DESC') =>
      this.db.table(StoredTrade).select(
        `FORCE INDEX (trades_in_order) WHERE account_id = ? AND place >= ? AND place < ?
         ORDER BY ${NET} ${order}, place LIMIT 1`,
        [account, firstPlaceAt(fromMs), firstPlaceAt(endMs)],
      );
    const extremes = [...(await first('DESC')), ...(await first('ASC'))];
    const open = (await this.store.openTrades(account)).map(({ figures }) => figures);
    return {
      extremes: extremes.map(({ figures, strategy }) => {
        const { symbol, side, lots } = figures;
        return { symbol, side, lots, net: netOf(figures), strategy };
      }),
      open: [...groupBy(open, ({ symbol, side }) => `${side} ${symbol}`).values()].flatMap((trades) => {
        const lots = sum(trades.map(({ openLots }) => openLots));
        return trades.slice(0, 1).map(({ symbol, side }) => ({ symbol, side, lots, trades: trades.length }));
      }),
    };
  }
}
