import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { firstIdAt } from '../../platform/ids.js';
import { BY_STAGE, KIND } from './request-sql.js';
import { StoredRequest } from './request.entity.js';
import { SUCCEEDED, UNRESOLVED } from './stages.js';

const MAX_ACCOUNTS = 10_000;
const MAX_ROWS = 1000;

/** The longest pause between two searches for a request in the broker's records. */
export const LONGEST_PAUSE_MS = 60_000;

const BY_FOLLOW_AT = 'FORCE INDEX (trade_requests_to_follow)';
/** A time further ahead than any search is ever planned was stored before the clock was set back, and counts as due. */
const IS_DUE = '(follow_at <= ? OR follow_at > ?)';
const dueRange = (now: Date, withinMs = 0) => [
  new Date(now.getTime() + withinMs),
  new Date(now.getTime() + 2 * LONGEST_PAUSE_MS),
];

/** An account's requests that are queued or being sent, summed up. */
interface SendBacklog {
  account: string;
  oldest: Date;
  firstExpiry: Date | null;
  handedAt: Date | null;
  exitsWaiting: string | number;
}

/** The queries by which background work finds the requests that wait for it: to be sent, settled, approved or repaired. */
@Injectable()
export class PendingRequests {
  private readonly table: Table<StoredRequest>;

  constructor(private readonly db: Database) {
    this.table = db.table(StoredRequest);
  }

  sendBacklogs(): Promise<SendBacklog[]> {
    return this.db.query(
      `SELECT account_id AS account, MIN(created_at) AS oldest, MIN(handed_at) AS handedAt,
         MIN(IF(stage = 'queued', expires_at, NULL)) AS firstExpiry, SUM(stage = 'queued' AND exposure = 'exit') AS exitsWaiting
       FROM trade_requests ${BY_STAGE} WHERE stage IN ('queued', 'sending')
       GROUP BY account_id ORDER BY oldest LIMIT ${MAX_ACCOUNTS}`,
    );
  }

  /** The accounts with a request that is to be looked for at the broker now or within `withinMs`, the most urgent first. */
  async accountsToSettle(now: Date, withinMs: number): Promise<{ account: string; isDue: boolean }[]> {
    const rows = await this.db.query<{ account: string; due: string | number }>(
      `SELECT account_id AS account, MAX(${IS_DUE}) AS due FROM trade_requests ${BY_FOLLOW_AT}
       WHERE ${IS_DUE} GROUP BY account_id ORDER BY due DESC, MIN(follow_at) LIMIT ${MAX_ROWS}`,
      [...dueRange(now), ...dueRange(now, withinMs)],
    );
    return rows.map(({ account, due }) => ({ account, isDue: Number(due) === 1 }));
  }

  dueToSettle(account: string, now: Date): Promise<StoredRequest[]> {
    return this.table.select(`${BY_FOLLOW_AT} WHERE ${IS_DUE} AND account_id = ? LIMIT ${MAX_ROWS}`, [
      ...dueRange(now),
      account,
    ]);
  }

  /**
   * Moves the request's next search on. Of several workers that try at once one succeeds, and that one makes the search
   * that was due.
   */
  postponeSearch(request: StoredRequest, followAt: Date): Promise<boolean> {
    return this.table.update({ followAt }, 'id = ? AND follow_at = ?', [request.id, request.followAt]);
  }

  /** Those of these order tickets that are known to belong to a request. */
  async ordersAccountedFor(account: string, tickets: string[], sinceId: string): Promise<Set<string>> {
    const rows = await this.db.query<{ ticket: string }>(
      'SELECT order_ticket AS ticket FROM trade_requests WHERE account_id = ? AND id >= ? AND order_ticket IN (?)',
      [account, sinceId, tickets],
    );
    return new Set(rows.map((row) => row.ticket));
  }

  /**
   * The requests that may have opened or changed these orders and positions, oldest first: those since `sinceMs`, and
   * older ones that the broker may still carry out. A new order whose ticket is not known can be any of them.
   */
  async thatMayHaveMade(account: string, tickets: readonly string[], sinceMs: number): Promise<StoredRequest[]> {
    const target = `JSON_UNQUOTE(COALESCE(JSON_EXTRACT(intent, '$.identifier'), JSON_EXTRACT(intent, '$.order')))`;
    const bears = `IF(${KIND} = 'place', order_ticket IS NULL OR order_ticket IN (?), ${target} IN (?))`;
    const values = [account, tickets, tickets];
    const found = await this.table.select(
      `WHERE account_id = ? AND ${bears} AND id >= ? AND stage IN (?)
       UNION SELECT * FROM trade_requests ${BY_STAGE} WHERE account_id = ? AND ${bears} AND stage IN (?)
       ORDER BY id DESC LIMIT ${MAX_ROWS}`,
      [...values, firstIdAt('req', new Date(sinceMs)), [...SUCCEEDED, 'presumed'], ...values, UNRESOLVED],
    );
    return found.reverse();
  }

  awaitingApproval(workspaces: readonly string[]): Promise<StoredRequest[]> {
    const rest = `${BY_STAGE} WHERE stage = 'awaiting' AND workspace_id IN (?) ORDER BY id LIMIT ${MAX_ROWS}`;
    return this.table.select(rest, [workspaces]);
  }

  /** Across all workspaces, the first to expire first. */
  approvalsExpiringBy(time: Date): Promise<StoredRequest[]> {
    const rest = `${BY_STAGE} WHERE stage = 'awaiting' AND expires_at <= ? ORDER BY expires_at LIMIT ${MAX_ROWS}`;
    return this.table.select(rest, [time]);
  }

  /** The credentials with a request that waits for approval. */
  approvalSeekers(): Promise<{ id: string; workspace: string }[]> {
    return this.db.query(
      `SELECT DISTINCT actor_id AS id, workspace_id AS workspace FROM trade_requests ${BY_STAGE}
       WHERE stage = 'awaiting' LIMIT ${MAX_ROWS}`,
    );
  }

  approvalsSoughtBy(credential: string, workspace: string): Promise<StoredRequest[]> {
    const rest = `WHERE stage = 'awaiting' AND actor_id = ? AND workspace_id = ? LIMIT ${MAX_ROWS}`;
    return this.table.select(rest, [credential, workspace]);
  }

  async accountsToRepair(only?: readonly string[]): Promise<string[]> {
    const rows = await this.db.query<{ id: string }>(
      `SELECT DISTINCT account_id AS id FROM trade_requests WHERE repairing = 1
       ${only ? 'AND account_id IN (?)' : ''} LIMIT ${MAX_ACCOUNTS}`,
      [only],
    );
    return rows.map(({ id }) => id);
  }

  /** Newest first. */
  toRepair(account: string): Promise<StoredRequest[]> {
    return this.table.select(`WHERE repairing = 1 AND account_id = ? ORDER BY id DESC LIMIT ${MAX_ROWS}`, [account]);
  }

  /** False if another worker has moved the repair on since `request` was read. */
  advanceRepair(
    request: StoredRequest,
    changes: Partial<Pick<StoredRequest, 'repair' | 'repairing'>>,
  ): Promise<boolean> {
    return this.table.update(changes, 'id = ? AND repairing = 1 AND repair = ?', [
      request.id,
      JSON.stringify(request.repair),
    ]);
  }

  /**
   * The requests on a symbol that went through since `sinceMs`, oldest first. Changes of pending orders from up to
   * `lagMs` earlier come too, since the terminal's list of orders may not have shown them by then.
   */
  succeededOnSymbol(account: string, symbol: string, sinceMs: number, lagMs: number): Promise<StoredRequest[]> {
    return this.table.select(
      `WHERE account_id = ? AND symbol = ? AND id >= ? AND stage IN (?) AND (settled_at >= ? OR ${KIND} = 'modify')
       ORDER BY handed_at LIMIT ${MAX_ROWS}`,
      [account, symbol, firstIdAt('req', new Date(sinceMs - lagMs)), SUCCEEDED, new Date(sinceMs)],
    );
  }
}
