import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ResultSetHeader } from 'mysql2';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';

export const RENEW_LEASES_MS = 2000;
/** It outlasts one renewal that is missed. */
const LEASE_MS = 4500;

/** Shares the followed accounts among the workers. */
@Injectable()
export class AccountLeases {
  private readonly holder = randomUUID();
  private held = new Set<string>();

  constructor(private readonly db: Database) {}

  /** Renews this worker's leases on these accounts, takes the free ones and gives up all others. Returns its own. */
  async keep(wanted: ReadonlySet<string>): Promise<ReadonlySet<string>> {
    const unwanted = [...this.held].filter((account) => !wanted.has(account));
    if (unwanted.length > 0) {
      await this.db.query('DELETE FROM watcher_leases WHERE holder = ? AND account_id IN (?)', [this.holder, unwanted]);
      this.held = new Set([...this.held].filter((account) => wanted.has(account)));
    }
    if (wanted.size === 0 || (this.held.size === wanted.size && (await this.renew()) === wanted.size)) return this.held;
    return (this.held = await this.take([...wanted]));
  }

  /** Those of the accounts that some worker is following now. */
  async followedAmong(accounts: readonly string[]): Promise<Set<string>> {
    if (accounts.length === 0) return new Set();
    const leased = await this.db.query<{ id: string }>(
      'SELECT account_id AS id FROM watcher_leases WHERE account_id IN (?) AND expires_at > ?',
      [accounts, Clock.now()],
    );
    return new Set(leased.map(({ id }) => id));
  }

  /** Returns how many it still had. */
  private async renew(): Promise<number> {
    const result = await this.db.query('UPDATE watcher_leases SET expires_at = ? WHERE holder = ?', [
      new Date(Clock.nowMs() + LEASE_MS),
      this.holder,
    ]);
    return (result as unknown as ResultSetHeader).affectedRows;
  }

  private async take(accounts: string[]): Promise<Set<string>> {
    const now = Clock.now();
    const expiresAt = new Date(now.getTime() + LEASE_MS);
    // A lease that ends later than this was taken before the clock was set back, and its holder may be gone.
    const latest = new Date(expiresAt.getTime() + LEASE_MS);
    // Sorted, so that two workers lock the rows in the same order.
    const rows = accounts.sort().map((account) => [account, this.holder, expiresAt]);
    await this.db.query(
      `INSERT INTO watcher_leases (account_id, holder, expires_at) VALUES ?
       ON DUPLICATE KEY UPDATE holder = IF(expires_at BETWEEN ? AND ?, holder, ?), expires_at = IF(holder = ?, ?, expires_at)`,
      [rows, now, latest, this.holder, this.holder, expiresAt],
    );
    const held = await this.db.query<{ id: string }>('SELECT account_id AS id FROM watcher_leases WHERE holder = ?', [
      this.holder,
    ]);
    return new Set(held.map(({ id }) => id));
  }
}
