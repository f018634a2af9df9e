import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { Database } from '../../platform/database/database.js';
import { OldRows } from '../../platform/database/old-rows.js';
import { firstIdAt } from '../../platform/ids.js';
import { KeyedTasks } from '../../platform/keyed-tasks.js';
import { Recurring } from '../../platform/scheduler/recurring.js';

const KEPT_MS = 30 * 86_400_000;
/** Each can have 100 deliveries. */
const BATCH_SIZE = 100;

/** Deletes old lines of the copiers' logs with their deliveries. Those of a position that is still open stay. */
@Injectable()
export class CopyEventRetention {
  private readonly events: OldRows;

  constructor(
    private readonly db: Database,
    private readonly deliveries: DeliveryLog,
    keyedTasks: KeyedTasks,
  ) {
    this.events = new OldRows('copier_events', db, keyedTasks, BATCH_SIZE);
  }

  @Recurring({ name: "Deleting old lines of the copiers' logs", everyMs: 600_000 })
  round(): Promise<void> {
    return this.events.offer(firstIdAt('cpy', new Date(Clock.nowMs() - KEPT_MS)), async (old) => {
      const open = await this.db.query<{ id: string }>(
        `SELECT e.id FROM copier_events e JOIN copier_positions p ON p.copier_id = e.copier_id AND p.id = e.position_id
         WHERE e.id IN (?)`,
        [old],
      );
      const kept = new Set([...open.map(({ id }) => id), ...(await this.deliveries.unfinishedAmong(old))]);
      const ids = old.filter((id) => !kept.has(id));
      if (ids.length === 0) return;
      await this.db.transaction(async (manager) => {
        await this.deliveries.delete(ids, manager);
        await manager.query('DELETE FROM copier_events WHERE id IN (?)', [ids]);
      });
    });
  }
}
