import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { batched } from '../platform/database/batched.js';
import { Database, isDuplicate } from '../platform/database/database.js';
import type { Table } from '../platform/database/table.js';
import { netOf } from '../trading/deals.js';
import { sum } from '../trading/grid.js';
import { groupBy } from '../trading/group-by.js';
import type { Ticket } from '../trading/records.js';
import { ResultDays } from './performance/result-days.js';
import { AccountRecord, StoredFill, StoredTrade } from './record.entities.js';
import { FIRST_OPEN_PLACE } from './trade-ids.js';

/** Far more than any broker lets an account hold. */
const MAX_OPEN_TRADES = 100_000;

const WITHOUT_TRADE = 'FORCE INDEX (fills_by_trade) WHERE trade_id IS NULL AND account_id = ?';

/** A row that has changed is in both lists. */
export interface RowChanges<Row> {
  removed: Row[];
  added: Row[];
}

export interface RecordChanges {
  trades: RowChanges<StoredTrade>;
  fills: RowChanges<StoredFill>;
  /** Those whose packed results are out of date. */
  days: number[];
  /** The UTC second from which they are. */
  sinceS: number;
}

/** Another process has changed the account's record since it was read. */
export class RecordOvertaken extends Error {}

/** What recording reads and writes. */
@Injectable()
export class RecordStore {
  private readonly accounts: Table<AccountRecord>;
  private readonly trades: Table<StoredTrade>;
  private readonly fills: Table<StoredFill>;
  // A gateway that starts asks these two of every account, several at a time.
  private readonly recordOf = batched(
    (accounts) => this.records(accounts),
    ({ accountId }) => accountId,
  );
  private readonly openTradesOf = batched(
    (accounts) =>
      this.trades.select('FORCE INDEX (trades_in_order) WHERE account_id IN (?) AND place >= ? LIMIT ?', [
        accounts,
        FIRST_OPEN_PLACE,
        MAX_OPEN_TRADES * accounts.length,
      ]),
    ({ accountId }) => accountId,
  );

  constructor(
    private readonly db: Database,
    private readonly days: ResultDays,
  ) {
    this.accounts = db.table(AccountRecord);
    this.trades = db.table(StoredTrade);
    this.fills = db.table(StoredFill);
  }

  async record(account: string): Promise<Readonly<AccountRecord> | undefined> {
    return (await this.recordOf(account))[0];
  }

  async records(accounts: readonly string[]): Promise<AccountRecord[]> {
    return accounts.length === 0 ? [] : this.accounts.select('WHERE account_id IN (?)', [accounts]);
  }

  async fillsOfDeals(account: string, tickets: readonly Ticket[]): Promise<StoredFill[]> {
    if (tickets.length === 0) return [];
    return this.fills.select('WHERE account_id = ? AND ticket IN (?)', [account, tickets.map(BigInt)]);
  }

  async fillsOfTrades(trades: readonly string[]): Promise<StoredFill[]> {
    return trades.length === 0 ? [] : this.fills.select('FORCE INDEX (fills_by_trade) WHERE trade_id IN (?)', [trades]);
  }

  /** The positions' trades, but for those that were reversed before this deal and so cannot be changed by it. */
  async tradesOfPositions(account: string, positions: readonly Ticket[], earliestDeal: Ticket): Promise<StoredTrade[]> {
    if (positions.length === 0) return [];
    return this.trades.select(
      'FORCE INDEX (trades_by_position) WHERE account_id = ? AND position_id IN (?) AND (reversed_by IS NULL OR reversed_by >= ?)',
      [account, positions, BigInt(earliestDeal)],
    );
  }

  /** The charges on these positions, from this deal on, that no trade has taken. */
  async looseCharges(account: string, positions: readonly Ticket[], earliestDeal: Ticket): Promise<StoredFill[]> {
    if (positions.length === 0) return [];
    return this.fills.select(
      `${WITHOUT_TRADE} AND ticket >= ? AND effect = 'charge' AND JSON_UNQUOTE(JSON_EXTRACT(deal, '$.position_id')) IN (?)`,
      [account, BigInt(earliestDeal), positions],
    );
  }

  async bonusesOf(account: string): Promise<number> {
    const bonuses = await this.fills.select(
      `${WITHOUT_TRADE} AND effect = 'transfer' AND JSON_UNQUOTE(JSON_EXTRACT(deal, '$.type')) = 'bonus'`,
      [account],
    );
    return sum(bonuses.map(netOf));
  }

  openTrades(account: string): Promise<readonly Readonly<StoredTrade>[]> {
    return this.openTradesOf(account);
  }

  /** `record` has the revision that was read, or 0 if it is new. Returns it as stored, or throws `RecordOvertaken`. */
  async commit(record: AccountRecord, changes?: RecordChanges): Promise<AccountRecord> {
    const next = { ...record, revision: record.revision + 1 };
    await this.db.transaction(async (manager) => {
      if (!(await this.advance(record, next, manager))) throw new RecordOvertaken();
      if (changes) await this.apply(next, changes, manager);
    });
    return next;
  }

  private async advance({ accountId, revision }: AccountRecord, next: AccountRecord, manager: EntityManager) {
    if (revision > 0)
      return this.accounts.compareAndSetIn(manager, [this.accounts.writeOf(next, { accountId, revision })]);
    try {
      await this.accounts.insertAll([next], manager);
      return true;
    } catch (error) {
      if (isDuplicate(error)) return false;
      throw error;
    }
  }

  private async apply(record: AccountRecord, { trades, fills, ...outdated }: RecordChanges, manager: EntityManager) {
    if (trades.removed.length > 0)
      await manager.query('DELETE FROM trades WHERE id IN (?)', [trades.removed.map(({ id }) => id)]);
    for (const [effect, removed] of groupBy(fills.removed, (fill) => fill.effect)) {
      await manager.query('DELETE FROM fills WHERE account_id = ? AND effect = ? AND ticket IN (?)', [
        record.accountId,
        effect,
        removed.map(({ ticket }) => BigInt(ticket)),
      ]);
    }
    await this.trades.insertAll(trades.added, manager);
    await this.fills.insertAll(fills.added, manager);
    await this.days.repack(record, outdated, manager);
  }
}
