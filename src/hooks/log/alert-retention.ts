import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Background } from '../../platform/background.js';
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
    this.background.every('Alert retention', ROUND_PAUSE_MS, () => this.purge());
  }

  private async purge(): Promise<void> {
    const below = firstIdAt('alr', new Date(Date.now() - KEPT_MS));
    for (let after: string | undefined = ''; after !== undefined && this.background.isWorking;) {
      const found: { id: string }[] = await this.db.query(
        `SELECT id FROM alerts WHERE id > ? AND id < ?
         AND NOT EXISTS (SELECT 1 FROM deliveries d WHERE d.alert_id = alerts.id AND d.due_at IS NOT NULL)
         ORDER BY id LIMIT ${BATCH_SIZE}`,
        [after, below],
      );
      const ids = found.map(({ id }) => id);
      if (ids.length === 0) return;
      await this.db.transaction(async (manager) => {
        await manager.query('DELETE FROM deliveries WHERE alert_id IN (?)', [ids]);
        await manager.query('DELETE FROM alerts WHERE id IN (?)', [ids]);
      });
      after = ids[BATCH_SIZE - 1];
    }
  }
}
