import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { netOf } from '../../trading/deals.js';
import { groupBy } from '../../trading/group-by.js';
import { rOf, type TradeFigures } from '../pairing/trade-figures.js';
import { DAY_S, dayOf, secondOf } from '../period.js';
import { ResultDay, type AccountRecord, type StoredTrade } from '../record.entities.js';
import { inParts, packDay, type FillOfDay, type PackedDay } from './packed-day.js';

type Joined = Omit<FillOfDay, 'trade'> &
  Pick<StoredTrade, 'source' | 'strategy' | 'openedAt'> & { symbol: string | null; figures: string | null };

/** A new fill has its part packed again, which holds up the orders of this process for as long as it takes. */
const FILLS_IN_A_PART = 500;

const IN_PERIOD = 'WHERE account_id IN (?) AND day BETWEEN ? AND ?';

/** The packed days. A part of one is made afresh from its fills, in the transaction that changes them. */
@Injectable()
export class ResultDays {
  private readonly table: Table<ResultDay>;

  constructor(private readonly db: Database) {
    this.table = db.table(ResultDay);
  }

  /** Oldest first. */
  async read(
    accounts: readonly string[],
    fromDay: number,
    toDay: number,
  ): Promise<{ day: number; packed: PackedDay }[]> {
    if (accounts.length === 0) return [];
    const parts = await this.table.select(IN_PERIOD, [accounts, fromDay, toDay]);
    return parts.sort((a, b) => a.day - b.day).map((part) => ({ day: part.day, packed: part }));
  }

  async countFills(accounts: readonly string[], fromDay: number, toDay: number): Promise<number> {
    if (accounts.length === 0) return 0;
    const counting = `SELECT SUM(fill_count) AS fills FROM result_days ${IN_PERIOD}`;
    const [row] = await this.db.query<{ fills: string | null }>(counting, [accounts, fromDay, toDay]);
    return Number(row?.fills);
  }

  /** Nothing has changed before the second `sinceS`, so the parts that end before it stay. */
  async repack(
    { accountId, currencyDigits }: AccountRecord,
    { days, sinceS }: { days: readonly number[]; sinceS: number },
    manager: EntityManager,
  ): Promise<void> {
    if (days.length === 0) return;
    const [kept] = await manager.query<{ untilS: number | null }[]>(
      'SELECT MAX(from_s) AS untilS FROM result_days WHERE account_id = ? AND day = ? AND from_s <= ?',
      [accountId, Math.floor(sinceS / DAY_S), sinceS],
    );
    const fromS = kept?.untilS ?? 0;
    const spanOf = (day: number) => [Math.max(fromS, day * DAY_S), (day + 1) * DAY_S].map((s) => new Date(s * 1000));
    const joined = await manager.query<Joined[]>(
      `SELECT f.effect, f.at, f.lots, f.profit, f.commission, f.swap, f.fee, t.source, t.strategy, t.opened_at AS openedAt,
         JSON_UNQUOTE(JSON_EXTRACT(t.figures, '$.symbol')) AS symbol, IF(f.ends, t.figures, NULL) AS figures
       FROM fills f FORCE INDEX (fills_by_time) LEFT JOIN trades t ON t.id = f.trade_id
       WHERE f.account_id = ? AND (${days.map(() => 'f.at >= ? AND f.at < ?').join(' OR ')}) ORDER BY f.at, f.ticket, f.effect`,
      [accountId, ...days.flatMap(spanOf)],
    );
    const parts = [...groupBy(joined, ({ at }) => dayOf(at)).values()].flatMap((fills) =>
      inParts(fills, FILLS_IN_A_PART),
    );
    const packed = parts.map((fills) => ({
      accountId,
      day: dayOf(fills[0].at),
      fromS: secondOf(fills[0].at),
      fillCount: fills.length,
      ...packDay(fills.map(withTrade), currencyDigits),
    }));
    await manager.query('DELETE FROM result_days WHERE account_id = ? AND day IN (?) AND from_s >= ?', [
      accountId,
      days,
      fromS,
    ]);
    await this.table.insertAll(packed, manager);
  }
}

function withTrade(row: Joined): FillOfDay {
  const { effect, at, lots, profit, commission, swap, fee, symbol, source, strategy, openedAt, figures } = row;
  const ended = figures === null ? undefined : (JSON.parse(figures) as TradeFigures);
  const result = ended && { net: netOf(ended), r: rOf(ended) };
  const trade = symbol === null ? undefined : { heading: { symbol, source, strategy }, openedAt, result };
  return { effect, at, lots, profit, commission, swap, fee, trade };
}
