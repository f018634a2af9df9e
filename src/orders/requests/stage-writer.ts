import { randomUUID } from 'node:crypto';
import type { Database } from '../../platform/database/database.js';
import { grouped } from '../../platform/database/grouped.js';
import type { Table } from '../../platform/database/table.js';
import { BY_STAGE } from './request-sql.js';
import { StoredRequest } from './request.entity.js';
import { UNRESOLVED, type Stage } from './stages.js';

/** What must hold for a request to move, besides its stage. */
export interface StageCondition {
  /** SQL without parameters. */
  sql?: string;
  /** Its account has no other unresolved request. */
  alone?: boolean;
}

interface StageChange {
  request: StoredRequest;
  changes: Partial<StoredRequest>;
}

/** MySQL lets an UPDATE read its own table only through a derived table, and DISTINCT keeps it from being merged. */
const NO_OTHER_UNRESOLVED = `NOT EXISTS (SELECT 1 FROM (
  SELECT DISTINCT account_id FROM trade_requests ${BY_STAGE} WHERE stage IN (?) AND account_id IN (?) AND id NOT IN (?)
  ) busy WHERE busy.account_id = trade_requests.account_id)`;

/** The compare-and-set of a request's stage. Requests that move under the same condition share a statement. */
export class StageWriter {
  private readonly table: Table<StoredRequest>;
  /** By stage and condition, of which there are few. */
  private readonly groups = new Map<string, (change: StageChange) => Promise<boolean>>();

  constructor(private readonly db: Database) {
    this.table = db.table(StoredRequest);
  }

  /** False if the request has left its stage, or the condition does not hold. */
  write(request: StoredRequest, changes: Partial<StoredRequest>, condition: StageCondition = {}): Promise<boolean> {
    const { stage } = request;
    const key = [stage, condition.alone, condition.sql].join();
    const group = this.groups.get(key) ?? grouped((all) => this.writeAll(all, stage, condition));
    this.groups.set(key, group);
    return group({ request, changes });
  }

  private async writeAll(
    all: readonly StageChange[],
    stage: Stage,
    { sql, alone }: StageCondition,
  ): Promise<boolean[]> {
    // Of two changes to one request only the first can find it in this stage.
    const firsts = new Map(all.toReversed().map((change) => [change.request.id, change]));
    const ids = [...firsts.keys()];
    const groupWrite = ids.length > 1 ? randomUUID() : undefined;
    const count = await this.table.updateEach(
      [...firsts].map(([id, { changes }]) => [id, { ...changes, groupWrite }]),
      ['stage = ?', sql, alone && NO_OTHER_UNRESOLVED].filter(Boolean).join(' AND '),
      alone ? [stage, UNRESOLVED, all.map(({ request }) => request.accountId), ids] : [stage],
    );
    const moved = count === ids.length ? ids : count === 0 ? [] : await this.movedBy(groupWrite, ids);
    return all.map((change) => firsts.get(change.request.id) === change && moved.includes(change.request.id));
  }

  private async movedBy(groupWrite: string | undefined, ids: string[]): Promise<string[]> {
    const sql = 'SELECT id FROM trade_requests WHERE id IN (?) AND group_write = ?';
    return (await this.db.query<{ id: string }>(sql, [ids, groupWrite])).map(({ id }) => id);
  }
}
