import { Injectable } from '@nestjs/common';
import { LessThan, type EntityManager } from 'typeorm';
import type { Account } from '../../accounts/account.entity.js';
import { OnAccountRemoval } from '../../accounts/extension-points.js';
import { Clock } from '../../clock/clock.js';
import { Database, isDuplicate } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import type { Actor } from '../../platform/principal.js';
import type { Ticket } from '../../trading/records.js';
import { PulledOrder } from './pulled-order.entity.js';

/** Far more than the pending orders that a broker allows an account. */
const MAX_ROWS = 5000;
const MAX_ACCOUNTS = 100_000;

/** With `pulledAt`, since an order that was forgotten and is pulled again counts its versions anew. */
const asRead = ({ accountId, ticket, pulledAt, version }: PulledOrder) => ({ accountId, ticket, pulledAt, version });

@Injectable()
export class PulledOrderStore {
  private readonly table: Table<PulledOrder>;

  constructor(private readonly db: Database) {
    this.table = db.table(PulledOrder);
  }

  /** If another worker has stored it already, that row stands. */
  async insert(pulled: PulledOrder): Promise<void> {
    await this.table.insert(pulled).catch((error: unknown) => {
      if (!isDuplicate(error)) throw error;
    });
  }

  async find(account: string, ticket: Ticket): Promise<PulledOrder | undefined> {
    return (await this.table.select('WHERE account_id = ? AND ticket = ?', [account, ticket]))[0];
  }

  /** Those that have not ended, and those with these tickets. One statement, so none is missed as it changes state. */
  onAccount(account: string, tickets: readonly Ticket[] = []): Promise<PulledOrder[]> {
    return this.table.select(
      `WHERE ended_at IS NULL AND account_id = ?
       UNION SELECT * FROM pulled_orders WHERE account_id = ? AND ticket IN (?) ORDER BY pulled_at, ticket LIMIT ${MAX_ROWS}`,
      [account, account, ['', ...tickets]],
    );
  }

  async accountsWithUnended(): Promise<string[]> {
    const sql = `SELECT DISTINCT account_id AS id FROM pulled_orders WHERE ended_at IS NULL LIMIT ${MAX_ACCOUNTS}`;
    return (await this.db.query<{ id: string }>(sql)).map(({ id }) => id);
  }

  /** The row after the change; undefined if someone else has changed it since it was read. */
  async change(read: PulledOrder, changes: Partial<PulledOrder>): Promise<PulledOrder | undefined> {
    const { version } = read;
    const ends = changes.state === 'back' || changes.state === 'ended';
    const all = { ...changes, version: version + 1, ...(ends && { endedAt: Clock.now() }) };
    const isWritten = await this.table.compareAndSet(this.table.writeOf(all, asRead(read)));
    return isWritten ? { ...read, ...all } : undefined;
  }

  /** For an order that stayed at the broker after all. Nothing happens if the row has changed since it was read. */
  async forget(read: PulledOrder): Promise<void> {
    await this.db.repository(PulledOrder).delete(asRead(read));
  }

  /** Each may have been put back or cancelled since the backup was taken, so none may be put back now. */
  async markRestored(): Promise<void> {
    await this.db.query("UPDATE pulled_orders SET state = 'restored', version = version + 1 WHERE ended_at IS NULL");
  }

  async deleteEndedBefore(cutoff: Date): Promise<void> {
    await this.db.repository(PulledOrder).delete({ endedAt: LessThan(cutoff) });
  }

  @OnAccountRemoval()
  async removeWith(manager: EntityManager, _actor: Actor, { id }: Account): Promise<void> {
    await manager.delete(PulledOrder, { accountId: id });
  }
}
