import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import type { Dropped } from './alerts.dto.js';
import { LogAllowance } from './log-allowance.entity.js';

type AllowanceKey = Pick<LogAllowance, 'hookId' | 'stage'>;

@Injectable()
export class LogAllowances {
  private readonly table: Table<LogAllowance>;

  constructor(private readonly db: Database) {
    this.table = db.table(LogAllowance);
  }

  /** Stores what `work` makes of the allowance. Nobody else can change it until the transaction ends. */
  async use<Result>(
    manager: EntityManager,
    key: AllowanceKey,
    work: (allowance: LogAllowance) => Result | Promise<Result>,
  ): Promise<Result> {
    const allowance = await this.lock(manager, key);
    const result = await work(allowance);
    await manager.update(LogAllowance, key, allowance);
    return result;
  }

  async droppedBy(hook: string): Promise<Dropped> {
    const [all] = await this.db.query<{ count: number | null; lastAt: Date | null }>(
      'SELECT SUM(dropped) AS count, MAX(last_dropped_at) AS lastAt FROM log_allowances WHERE hook_id = ?',
      [hook],
    );
    return { count: all?.count ?? 0, last_at: all?.lastAt?.toISOString() ?? null };
  }

  private async lock(manager: EntityManager, key: AllowanceKey): Promise<LogAllowance> {
    const locking = 'WHERE hook_id = ? AND stage = ? FOR UPDATE';
    const [found] = await this.table.select(locking, [key.hookId, key.stage], manager);
    if (found) return found;
    const made = { ...key, wholeAt: Clock.now(), reviewedTo: null, dropped: 0, lastDroppedAt: null };
    await this.table.insertAll([made], manager);
    return made;
  }
}
