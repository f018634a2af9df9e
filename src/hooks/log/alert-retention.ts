import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { OldRows } from '../../platform/database/old-rows.js';
import { Database } from '../../platform/database/database.js';
import { firstIdAt } from '../../platform/ids.js';
import { KeyedTasks } from '../../platform/keyed-tasks.js';
import { Recurring } from '../../platform/scheduler/recurring.js';

const KEPT_MS = 90 * 86_400_000;
const ROUND_PAUSE_MS = 600_000;
/** Each can have 200 deliveries. */
const BATCH_SIZE = 100;

/** Deletes old alerts with their deliveries, which frees their event ids. One that is still at work stays. */
@Injectable()
export class AlertRetention {
  private readonly alerts: OldRows;

  constructor(
    private readonly db: Database,
    private readonly deliveries: DeliveryLog,
    keyedTasks: KeyedTasks,
  ) {
    this.alerts = new OldRows('alerts', db, keyedTasks, BATCH_SIZE);
  }

  @Recurring({ name: 'Alert retention', everyMs: ROUND_PAUSE_MS })
  round(): Promise<void> {
    return this.alerts.offer(firstIdAt('alr', new Date(Clock.nowMs() - KEPT_MS)), async (old) => {
      const unfinished = await this.deliveries.unfinishedAmong(old);
      const finished = old.filter((id) => !unfinished.includes(id));
      await this.db.transaction((manager) => this.delete(finished, manager));
    });
  }

  async delete(ids: string[], manager: EntityManager): Promise<void> {
    if (ids.length === 0) return;
    await this.deliveries.delete(ids, manager);
    await manager.query('DELETE FROM alerts WHERE id IN (?)', [ids]);
  }
}
