import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { RECOVERED_KEY } from '../orders/requests/recovered.js';
import { Background } from '../platform/background.js';
import { Config } from '../platform/config.js';
import { Ageing } from '../platform/database/ageing.js';
import { Database } from '../platform/database/database.js';
import { firstIdAt } from '../platform/ids.js';

const ROUND_PAUSE_MS = 600_000;
const DAY_MS = 86_400_000;
const NOTICES_KEPT_DAYS = 90;
const OF_AN_ACCOUNT = ['symbol_maps', 'lane_books', 'watcher_leases'];
const MAX_ACCOUNTS_PER_ROUND = 1000;

/** Retention for the rows that nothing else depends on. Requests and alerts have rules of their own. */
@Injectable()
export class Housekeeping implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly background: Background,
    @Inject(Config) private readonly config: Config,
  ) {}

  onApplicationBootstrap(): void {
    this.expire('notices', 'ntc', NOTICES_KEPT_DAYS);
    this.expire('audit_entries', 'aud', this.config.AUDIT_RETENTION_DAYS);
    this.background.every('Tidying up after accounts', ROUND_PAUSE_MS, async () => {
      for (const table of OF_AN_ACCOUNT) await this.dropOrphans(table);
      await this.stopSeekingRecoveredKeys();
    });
  }

  private expire(table: string, prefix: 'ntc' | 'aud', keptDays: number): void {
    const rows = new Ageing(table, this.db, this.background);
    this.background.every(`Retention of ${table}`, ROUND_PAUSE_MS, () =>
      rows.offer(firstIdAt(prefix, new Date(Clock.nowMs() - keptDays * DAY_MS)), (ids) =>
        this.db.query(`DELETE FROM ${table} WHERE id IN (?)`, [ids]),
      ),
    );
  }

  private async dropOrphans(table: string): Promise<void> {
    const removed = await this.db.query<{ id: string }>(
      `SELECT id FROM (SELECT DISTINCT account_id AS id FROM ${table}) owners
       WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE accounts.id = owners.id) LIMIT ${MAX_ACCOUNTS_PER_ROUND}`,
    );
    for (const { id } of removed) await this.db.query(`DELETE FROM ${table} WHERE account_id = ?`, [id]);
  }

  /** While the flag is set, each keyed trade of the account costs a look-up before it is stored. */
  private async stopSeekingRecoveredKeys(): Promise<void> {
    await this.db.query(
      `UPDATE accounts SET has_recovered_keys = 0 WHERE has_recovered_keys AND held_since IS NULL AND NOT EXISTS
       (SELECT 1 FROM trade_requests r WHERE r.account_id = accounts.id AND r.idempotency_key LIKE ?)
       LIMIT ${MAX_ACCOUNTS_PER_ROUND}`,
      [`${RECOVERED_KEY}%`],
    );
  }
}
