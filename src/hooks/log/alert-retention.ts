import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { Background } from '../../platform/background.js';
import { Ageing } from '../../platform/database/ageing.js';
import { Database } from '../../platform/database/database.js';
import { firstIdAt } from '../../platform/ids.js';

const KEPT_MS = 90 * 86_400_000;
const ROUND_PAUSE_MS = 600_000;
/** Each can have 200 deliveries. */
const BATCH_SIZE = 100;

/** Deletes old alerts with their deliveries, which frees their event ids. One that is still at work stays. */
@Injectable()
export class AlertRetention implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly background: Background,
  ) {}

  onApplicationBootstrap(): void {
    const alerts = new Ageing('alerts', this.db, this.background, BATCH_SIZE);
    this.background.every('Alert retention', ROUND_PAUSE_MS, () =>
      alerts.offer(firstIdAt('alr', new Date(Clock.nowMs() - KEPT_MS)), (ids) => this.drop(ids)),
    );
  }

  private async drop(old: string[]): Promise<void> {
    const atWork = await this.db.query<{ id: string }>(
      'SELECT DISTINCT alert_id AS id FROM deliveries WHERE alert_id IN (?) AND due_at IS NOT NULL',
      [old],
    );
    const ids = old.filter((alert) => !atWork.some(({ id }) => id === alert));
    await this.db.transaction((manager) => deleteAlerts(manager, ids));
  }
}

export async function deleteAlerts(manager: EntityManager, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await manager.query('DELETE FROM deliveries WHERE alert_id IN (?)', [ids]);
  await manager.query('DELETE FROM alerts WHERE id IN (?)', [ids]);
}
