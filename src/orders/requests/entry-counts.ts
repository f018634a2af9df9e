import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { firstIdAt } from '../../platform/ids.js';
import { PUT_BACK } from './pull-keys.js';
import { KIND } from './request-sql.js';
import { StoredRequest } from './request.entity.js';
import { UNRESOLVED } from './stages.js';

/** A change to a pending order is an entry too, but opens nothing new. */
const IS_NEW_ORDER = `exposure = 'entry' AND ${KIND} = 'place'`;
/** An order that is put back after a closed window was counted when it was first placed. */
const IS_NEW_ENTRY = `${IS_NEW_ORDER} AND COALESCE(idempotency_key, '') NOT LIKE '${PUT_BACK}%'`;
const MAY_WIDEN_STOP = `exposure = 'neutral' AND JSON_CONTAINS_PATH(intent, 'one', '$.sl')
  AND NOT JSON_CONTAINS_PATH(intent, 'one', '$.tighten_only')`;
const MAY_HAVE_TRADED = "stage NOT IN ('not_sent', 'rejected', 'not_executed', 'presumed')";
const IS_UNAPPROVED_ORDER = `actor_id = ? AND account_id = ? AND approval IS NULL AND ${MAY_HAVE_TRADED} AND ${IS_NEW_ORDER}`;

/** The queries behind an account's daily limit of entries and a credential's budget. */
@Injectable()
export class EntryCounts {
  private readonly table: Table<StoredRequest>;

  constructor(private readonly db: Database) {
    this.table = db.table(StoredRequest);
  }

  /** The new orders that went out on the account, less those known to have traded nothing. */
  sentOnAccount(account: string, since: Date): Promise<number> {
    return this.count(`account_id = ? AND handed_at IS NOT NULL AND ${IS_NEW_ENTRY}`, [account], since);
  }

  /** The credential's new orders and changes that may widen a stop, less those known to have traded nothing. */
  madeByCredential(credential: string, workspace: string, since: Date, manager?: EntityManager): Promise<number> {
    const condition = `actor_id = ? AND workspace_id = ? AND (${IS_NEW_ENTRY} OR ${MAY_WIDEN_STOP})`;
    return this.count(condition, [credential, workspace], since, manager);
  }

  awaitingApproval(credential: string, manager: EntityManager): Promise<number> {
    return manager.countBy(StoredRequest, { stage: 'awaiting', actorId: credential });
  }

  /** The credential's orders that needed no approval and may still be open, newest first. */
  unapprovedOrders(
    credential: string,
    account: string,
    { sinceId, tickets, symbols }: { sinceId: string; tickets: readonly string[]; symbols: readonly string[] },
    count: number,
  ): Promise<StoredRequest[]> {
    return this.table.select(
      `WHERE ${IS_UNAPPROVED_ORDER} AND (id >= ? OR stage IN (?) OR order_ticket IN (?) OR symbol IN (?))
       ORDER BY id DESC LIMIT ?`,
      [credential, account, sinceId, UNRESOLVED, ['', ...tickets], ['', ...symbols], count],
    );
  }

  /** Those that were stored after an earlier call of `unapprovedOrders`, which had `counted` the others. */
  newerUnapprovedOrders(
    { actorId, accountId }: StoredRequest,
    { sinceId, counted }: { sinceId: string; counted: readonly string[] },
    count: number,
    manager: EntityManager,
  ): Promise<StoredRequest[]> {
    const rest = `WHERE ${IS_UNAPPROVED_ORDER} AND id >= ? AND id NOT IN (?) LIMIT ?`;
    return this.table.select(rest, [actorId, accountId, sinceId, ['', ...counted], count], manager);
  }

  private async count(condition: string, values: string[], since: Date, manager = this.db.manager): Promise<number> {
    const [found] = await manager.query<{ count: string }[]>(
      `SELECT COUNT(*) AS count FROM trade_requests WHERE ${condition} AND id >= ? AND ${MAY_HAVE_TRADED}`,
      [...values, firstIdAt('req', since)],
    );
    return Number(found?.count);
  }
}
