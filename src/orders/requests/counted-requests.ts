import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { firstIdAt } from '../../platform/ids.js';
import type { Ticket } from '../../trading/records.js';
import { StoredRequest } from './request.entity.js';

export const MAX_COUNTED = 5000;
const MAX_CLOSES = 20_000;

const STILL_COUNTED = `FORCE INDEX (trade_requests_counted) WHERE actor_id = ? AND exposure IN ('entry', 'neutral')
  AND (counts_until IS NULL OR counts_until > ?) AND workspace_id = ? ORDER BY id LIMIT ?`;

/** The queries behind a credential's budget in money. */
@Injectable()
export class CountedRequests {
  private readonly table: Table<StoredRequest>;

  constructor(private readonly db: Database) {
    this.table = db.table(StoredRequest);
  }

  /** The credential's orders and changes that are not known to have been over by `at`, oldest first. */
  of(credential: string, workspace: string, at: Date): Promise<StoredRequest[]> {
    return this.table.select(STILL_COUNTED, [credential, at, workspace, MAX_COUNTED]);
  }

  async idsOf(
    credential: string,
    workspace: string,
    at: Date,
    manager: EntityManager = this.db.manager,
  ): Promise<string[]> {
    const sql = `SELECT id FROM trade_requests ${STILL_COUNTED}`;
    const found = await manager.query<{ id: string }[]>(sql, [credential, at, workspace, MAX_COUNTED]);
    return found.map(({ id }) => id);
  }

  /** The tickets of the orders by which the credential has closed lots on the account. */
  async closingOrders(credential: string, account: string, sinceMs: number): Promise<Ticket[]> {
    const found = await this.db.query<{ ticket: Ticket }>(
      `SELECT order_ticket AS ticket FROM trade_requests WHERE actor_id = ? AND id >= ? AND account_id = ?
       AND exposure = 'exit' AND order_ticket IS NOT NULL ORDER BY id DESC LIMIT ?`,
      [credential, firstIdAt('req', new Date(sinceMs)), account, MAX_CLOSES],
    );
    return found.map(({ ticket }) => ticket);
  }

  async mark(
    requests: readonly StoredRequest[],
    changes: Partial<Pick<StoredRequest, 'countsUntil' | 'absentSince'>>,
  ): Promise<void> {
    if (requests.length > 0) await this.table.update(changes, 'id IN (?)', [requests.map(({ id }) => id)]);
  }
}
