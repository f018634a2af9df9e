import { Injectable } from '@nestjs/common';
import { In, type EntityManager } from 'typeorm';
import type { AuditEntry } from '../../audit/audit-entry.entity.js';
import { AuditSource, type AuditFilter } from '../../audit/audit.service.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { firstIdAt } from '../../platform/ids.js';
import { sum } from '../../trading/grid.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { Source } from '../../trading/tag.js';
import { BY_STAGE, KIND } from './request-sql.js';
import { StoredRequest } from './request.entity.js';
import { auditEntryFor } from './request.views.js';
import { STAGES, stateOf, STATES, SUCCEEDED, UNRESOLVED, type Stage, type State } from './stages.js';

const MAX_UNRESOLVED_LISTED = 10_000;
const MAX_LOOKED_AT = 1000;

/** The lists and counts of requests that callers and operators ask for. */
@Injectable()
export class RequestReports {
  private readonly table: Table<StoredRequest>;

  constructor(private readonly db: Database) {
    this.table = db.table(StoredRequest);
  }

  /** Newest first, as are `ofCredential` and `auditEntries`. */
  ofAccount(
    account: string,
    { state, symbol, before }: { state?: State; symbol?: string; before?: string },
    count: number,
  ): Promise<StoredRequest[]> {
    const conditions = Object.entries({
      'account_id = ?': account,
      'id < ?': before,
      'stage IN (?)': state && STAGES.filter((stage) => stateOf(stage) === state),
      'symbol = ?': symbol,
    }).filter(([, value]) => value !== undefined);
    const where = conditions.map(([condition]) => condition).join(' AND ');
    return this.table.select(`WHERE ${where} ORDER BY id DESC LIMIT ?`, [
      ...conditions.map(([, value]) => value),
      count,
    ]);
  }

  ofCredential(
    workspace: string,
    { credential, before = 'z' }: { credential: string; before?: string },
    count: number,
  ): Promise<StoredRequest[]> {
    const rest = 'WHERE actor_id = ? AND id < ? AND workspace_id = ? ORDER BY id DESC LIMIT ?';
    return this.table.select(rest, [credential, before, workspace, count]);
  }

  /** Shows the requests that are still stored as entries of the audit log. */
  @AuditSource()
  async auditEntries(
    workspace: string,
    { before: entry, topic = 'trades', actor }: AuditFilter,
    count: number,
  ): Promise<AuditEntry[]> {
    if (topic !== 'trades') return [];
    const before = entry?.replace(/^aud_/, 'req_') ?? 'z';
    const requests = await (actor
      ? this.ofCredential(workspace, { credential: actor, before }, count)
      : this.table.select('WHERE workspace_id = ? AND id < ? ORDER BY id DESC LIMIT ?', [workspace, before, count]));
    return requests.map(auditEntryFor);
  }

  /** Oldest first. */
  unresolved(workspaces: readonly string[] | 'everywhere', count = MAX_UNRESOLVED_LISTED): Promise<StoredRequest[]> {
    if (workspaces === 'everywhere')
      return this.table.select('WHERE stage IN (?) ORDER BY id LIMIT ?', [UNRESOLVED, count]);
    return this.table.select('WHERE stage IN (?) AND workspace_id IN (?) ORDER BY id LIMIT ?', [
      UNRESOLVED,
      workspaces,
      count,
    ]);
  }

  /** Those with an unknown outcome, then those that wait for approval, each oldest first. */
  needingAttention(workspace: string): Promise<StoredRequest[]> {
    const rest = `${BY_STAGE} WHERE stage IN ('unknown', 'awaiting') AND workspace_id = ? ORDER BY stage DESC, id LIMIT ?`;
    return this.table.select(rest, [workspace, MAX_LOOKED_AT]);
  }

  /** The sources with a trade that went through, among the workspace's latest requests. */
  async sourcesThatTraded(workspace: string): Promise<string[]> {
    const rows = await this.db.query<{ source: string }>(
      `SELECT DISTINCT source FROM (SELECT source, stage FROM trade_requests WHERE workspace_id = ? ORDER BY id DESC LIMIT ?) latest
       WHERE stage IN (?)`,
      [workspace, MAX_LOOKED_AT, SUCCEEDED],
    );
    return rows.map(({ source }) => source);
  }

  /** Among the account's latest requests. With `like`, only one of that kind and on that position counts. */
  async anySucceededSince(account: string, source: Source, since: Date, like?: TradeIntent): Promise<boolean> {
    const position = like && 'identifier' in like ? like.identifier : null;
    const found = await this.db.query(
      `SELECT 1 FROM (
         SELECT source, stage, ${KIND} AS kind, JSON_UNQUOTE(JSON_EXTRACT(intent, '$.identifier')) AS position
         FROM trade_requests WHERE account_id = ? AND id >= ? ORDER BY id DESC LIMIT ?) latest
       WHERE source = ? AND stage IN (?) ${like ? 'AND kind = ? AND position = ?' : ''} LIMIT 1`,
      [account, firstIdAt('req', since), MAX_LOOKED_AT, source, SUCCEEDED, ...(like ? [like.kind, position] : [])],
    );
    return found.length > 0;
  }

  /** One row for each unresolved stage that has requests. */
  async backlog(): Promise<{ name: Stage; count: number; oldest: Date }[]> {
    const rows = await this.db.query<{ name: Stage; count: string; oldest: Date }>(
      `SELECT stage AS name, COUNT(*) AS count, MIN(created_at) AS oldest
       FROM trade_requests ${BY_STAGE} WHERE stage IN (?) GROUP BY stage`,
      [UNRESOLVED],
    );
    return rows.map((row) => ({ ...row, count: Number(row.count) }));
  }

  async countByStateSince(since: Date): Promise<Record<string, number>> {
    const rows = await this.db.query<{ stage: Stage; count: string }>(
      'SELECT stage, COUNT(*) AS count FROM trade_requests WHERE id >= ? GROUP BY stage',
      [firstIdAt('req', since)],
    );
    const inState = (state: State) =>
      sum(rows.filter(({ stage }) => stateOf(stage) === state).map(({ count }) => Number(count)));
    return Object.fromEntries(STATES.map((state) => [state, inState(state)]));
  }

  /** Those of `ids` that went through. */
  async succeededAmong(ids: readonly string[], manager: EntityManager): Promise<Set<string>> {
    const found = await manager.find(StoredRequest, {
      select: { id: true },
      where: { id: In(ids), stage: In(SUCCEEDED) },
    });
    return new Set(found.map(({ id }) => id));
  }
}
