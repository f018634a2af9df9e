import { Injectable } from '@nestjs/common';
import type { ResultSetHeader } from 'mysql2';
import { AccountRepository } from '../accounts/account-repository.js';
import { Database } from '../platform/database/database.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { RECORD_ENTITIES } from './record.entities.js';

const MAX_ACCOUNTS = 100_000;
const ROWS_AT_ONCE = 2000;

/** A record lasts as long as its account. It can be too long to delete in the transaction that removes that. */
@Injectable()
export class RecordCleanup {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountRepository,
  ) {}

  @Recurring({ name: 'Deleting the trades of removed accounts', everyMs: 600_000, oncePerCluster: true })
  async round(stopping: AbortSignal): Promise<void> {
    const recorded = await this.db.query<{ id: string }>(
      `SELECT account_id AS id FROM account_records UNION SELECT DISTINCT account_id FROM order_origins LIMIT ${MAX_ACCOUNTS}`,
    );
    if (recorded.length === 0) return;
    const existing = new Set((await this.accounts.summaries()).map(({ id }) => id));
    for (const { id } of recorded.filter((account) => !existing.has(account.id))) {
      // The account's own row is the last to go, so a round that is cut short is taken up again.
      for (const entity of RECORD_ENTITIES) {
        const deleting = `DELETE FROM ${this.db.repository(entity).metadata.tableName} WHERE account_id = ? LIMIT ${ROWS_AT_ONCE}`;
        for (let deleted = ROWS_AT_ONCE; deleted === ROWS_AT_ONCE;) {
          if (stopping.aborted) return;
          deleted = (await this.db.manager.query<ResultSetHeader>(deleting, [id])).affectedRows;
        }
      }
    }
  }
}
