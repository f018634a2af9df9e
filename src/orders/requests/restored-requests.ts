import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database, isDuplicate } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { RECOVERED_KEY } from './recovered.js';
import { StoredRequest } from './request.entity.js';

/** What the recovery after a restore does to the `trade_requests` table. */
@Injectable()
export class RestoredRequests {
  private readonly table: Table<StoredRequest>;

  constructor(private readonly db: Database) {
    this.table = db.table(StoredRequest);
  }

  /**
   * A request that was waiting when the backup was taken may have been sent since. The table of stages has no step from
   * `queued` to `unknown`, because only a restore can cause that.
   */
  async markWaitingAsUnknown(now: Date): Promise<void> {
    await this.db.query(
      `UPDATE trade_requests SET stage = 'unknown', follow_at = ?, handed_at = COALESCE(handed_at, created_at)
       WHERE stage IN ('awaiting', 'queued', 'sending')`,
      [now],
    );
  }

  countUnknown(): Promise<number> {
    return this.db.repository(StoredRequest).countBy({ stage: 'unknown' });
  }

  /** The id of the journal that the account's last request on this host went to. */
  async lastJournal(account: string, host: string): Promise<string | undefined> {
    const rest = 'WHERE account_id = ? AND host_id = ? AND journal IS NOT NULL ORDER BY id DESC LIMIT 1';
    return (await this.table.select(rest, [account, host]))[0]?.journal ?? undefined;
  }

  async insertRecovered(manager: EntityManager, requests: readonly StoredRequest[]): Promise<void> {
    const withoutClaim = requests.filter(({ claim }) => claim === null);
    for (const request of requests.filter(({ claim }) => claim !== null)) {
      await this.table.insertAll([request], manager).catch((error: unknown) => {
        if (!isDuplicate(error)) throw error;
        // Another unresolved close has claimed the position already.
        withoutClaim.push({ ...request, claim: null });
      });
    }
    // Two hosts can both hold a key, if it was used again after its account had moved.
    await this.table.insertAll(withoutClaim, manager, 'skip_duplicates');
  }

  async anyRecovered(account: string): Promise<boolean> {
    const rest = 'WHERE account_id = ? AND idempotency_key LIKE ? LIMIT 1';
    return (await this.table.select(rest, [account, `${RECOVERED_KEY}%`])).length > 0;
  }
}
