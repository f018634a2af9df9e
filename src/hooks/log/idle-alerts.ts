import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { Database } from '../../platform/database/database.js';
import { firstIdAt } from '../../platform/ids.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { AlertRetention } from './alert-retention.js';
import type { Alert } from './alert.entity.js';
import { countDropped, spend } from './allowance.js';
import type { LogAllowance } from './log-allowance.entity.js';
import { LogAllowances } from './log-allowances.js';

const ROUND_PAUSE_MS = 60_000;
/** Longer than any repeat window, which goes by the log. */
const REVIEW_AFTER_MS = 600_000;
/** How far back a process that has just started looks for hooks that have had alerts. */
const FIRST_REACH_MS = 3_600_000;
const BATCH_SIZE = 100;

/** Deletes alerts that were accepted and then sent nothing, such as exits of a flat lane, once the log has too many. */
@Injectable()
export class IdleAlerts {
  private fromId = idAged(FIRST_REACH_MS);

  constructor(
    private readonly db: Database,
    private readonly allowances: LogAllowances,
    private readonly deliveries: DeliveryLog,
    private readonly retention: AlertRetention,
  ) {}

  @Recurring({ name: 'Dropping alerts that traded nothing', everyMs: ROUND_PAUSE_MS, oncePerCluster: true })
  async round(stopping: AbortSignal): Promise<void> {
    const toId = idAged(REVIEW_AFTER_MS);
    const hooks = await this.db.query<{ hookId: string }>(
      'SELECT DISTINCT hook_id AS hookId FROM alerts FORCE INDEX (PRIMARY) WHERE id > ? AND id < ?',
      [this.fromId, toId],
    );
    for (const { hookId } of hooks) {
      for (let more = true; more && !stopping.aborted;) {
        more = await this.db.transaction((manager) =>
          this.allowances.use(manager, { hookId, stage: 'outcome' }, (each) => this.review(manager, each, toId)),
        );
      }
    }
    this.fromId = toId;
  }

  /** Reviews one batch, and says whether more may follow. */
  private async review(manager: EntityManager, allowance: LogAllowance, toId: string): Promise<boolean> {
    const alerts = await manager.query<(Pick<Alert, 'id' | 'state' | 'source'> & { bytes: unknown })[]>(
      `SELECT id, state, source, LENGTH(raw) AS bytes FROM alerts FORCE INDEX (alerts_by_hook)
       WHERE hook_id = ? AND id > ? AND id < ? ORDER BY id LIMIT ${BATCH_SIZE}`,
      [allowance.hookId, allowance.reviewedTo ?? this.fromId, toId],
    );
    const now = Clock.now();
    // A resend stays, since it holds its idempotency key.
    const delivered = alerts.filter(
      ({ state, source }) => (state === 'accepted' || state === 'test') && source !== 'resend',
    );
    const active = await this.deliveries.activeAmong(
      delivered.map(({ id }) => id),
      manager,
    );
    const over = delivered.filter(({ id, bytes }) => !active.includes(id) && !spend(allowance, Number(bytes), now));
    await this.retention.delete(
      over.map(({ id }) => id),
      manager,
    );
    countDropped(allowance, over.length, now);
    allowance.reviewedTo = alerts.at(-1)?.id ?? allowance.reviewedTo;
    return alerts.length === BATCH_SIZE;
  }
}

function idAged(ageMs: number): string {
  return firstIdAt('alr', new Date(Clock.nowMs() - ageMs));
}
