import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { groupBy } from '../../trading/group-by.js';
import { netOf } from '../fill.js';
import { rOf, type TradeFigures } from '../pairing/trade-figures.js';
import { ResultDay, type AccountRecord, type StoredTrade } from '../record.entities.js';
import { DAY_S, dayOf, packDay, type FillOfDay } from './packed-day.js';

type Joined = Omit<FillOfDay, 'trade'> &
  Pick<StoredTrade, 'source' | 'strategy' | 'openedAt'> & { symbol: string | null; figures: string | null };

const IN_PERIOD = 'WHERE account_id IN (?) AND day BETWEEN ? AND ?';

/** The packed days. Each is made afresh from its fills, in the transaction that changes them. */
@Injectable()
export class ResultDays {
  private readonly table: Table<ResultDay>;

  constructor(private readonly db: Database) {
    this.table = db.table(ResultDay);
  }

  /** Oldest first. */
  async read(accounts: readonly string[], fromDay: number, toDay: number): Promise<ResultDay[]> {
    if (accounts.length === 0) return [];
    return (await this.table.select(IN_PERIOD, [accounts, fromDay, toDay])).sort((a, b) => a.day - b.day);
  }

  async countFills(accounts: readonly string[], fromDay: number, toDay: number): Promise<number> {
    if (accounts.length === 0) return 0;
    const counting = `SELECT SUM(fill_count) AS fills FROM result_days ${IN_PERIOD}`;
    const [row] = await this.db.query<{ fills: string | null }>(counting, [accounts, fromDay, toDay]);
    return Number(row?.fills);
  }

  async repack({ accountId, currencyDigits }: AccountRecord, days: readonly number[], manager: EntityManager) {
    if (days.length === 0) return;
    const joined = await manager.query<Joined[]>(
      `SELECT f.effect, f.at, f.lots, f.profit, f.commission, f.swap, f.fee, t.source, t.strategy, t.opened_at AS openedAt,
         JSON_UNQUOTE(JSON_EXTRACT(t.figures, '$.symbol')) AS symbol, IF(f.ends, t.figures, NULL) AS figures
       FROM fills f FORCE INDEX (fills_by_time) LEFT JOIN trades t ON t.id = f.trade_id
       WHERE f.account_id = ? AND (${days.map(() => 'f.at >= ? AND f.at < ?').join(' OR ')}) ORDER BY f.at, f.ticket, f.effect`,
      [accountId, ...days.flatMap((day) => [day, day + 1].map((each) => new Date(each * DAY_S * 1000)))],
    );
    const packed = [...groupBy(joined, ({ at }) => dayOf(at))].map(([day, fills]) => ({
      accountId,
      day,
      fillCount: fills.length,
      packed: packDay(fills.map(withTrade), currencyDigits),
    }));
    await manager.query('DELETE FROM result_days WHERE account_id = ? AND day IN (?)', [accountId, days]);
    await this.table.insertAll(packed, manager);
  }
}

function withTrade({ symbol, source, strategy, openedAt, figures, ...fill }: Joined): FillOfDay {
  if (symbol === null) return fill;
  const ended = figures === null ? undefined : (JSON.parse(figures) as TradeFigures);
  const result = ended && { net: netOf(ended), r: rOf(ended) };
  return { ...fill, trade: { heading: { symbol, source, strategy }, openedAt, result } };
}
