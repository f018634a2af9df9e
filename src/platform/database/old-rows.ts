import { Clock } from '../../clock/clock.js';
import type { KeyedTasks } from '../keyed-tasks.js';
import type { Database } from './database.js';

const BATCH_SIZE = 500;
const REVISIT_MS = 6 * 3_600_000;

/**
 * Offers a table's rows for deletion once they are old enough, by ids that sort by time. Each round goes on where the last
 * one ended, so rows that had to stay cost nothing until they are offered again, four times a day.
 */
export class OldRows {
  private after = '';
  private begunAtMs = Clock.nowMs();

  constructor(
    private readonly table: string,
    private readonly db: Pick<Database, 'query'>,
    private readonly keyedTasks: Pick<KeyedTasks, 'isAccepting'>,
    private readonly batchSize = BATCH_SIZE,
  ) {}

  /** A batch for which `drop` throws is offered again in the next round. */
  async offer(belowId: string, drop: (ids: string[]) => Promise<unknown>): Promise<void> {
    if (Clock.nowMs() - this.begunAtMs >= REVISIT_MS) [this.after, this.begunAtMs] = ['', Clock.nowMs()];
    while (this.keyedTasks.isAccepting) {
      const rows = await this.db.query<{ id: string }>(
        `SELECT id FROM ${this.table} WHERE id > ? AND id < ? ORDER BY id LIMIT ?`,
        [this.after, belowId, this.batchSize],
      );
      const last = rows.at(-1);
      if (!last) return;
      await drop(rows.map(({ id }) => id));
      this.after = last.id;
    }
  }
}
