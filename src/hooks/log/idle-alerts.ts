import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { Background } from '../../platform/background.js';
import { Database } from '../../platform/database/database.js';
import { firstIdAt } from '../../platform/ids.js';
import { deleteAlerts } from './alert-retention.js';
import { countDropped, spend } from './allowance.js';
import type { LogAllowance } from './log-allowance.entity.js';
import { LogAllowances } from './log-allowances.js';

const ROUND_PAUSE_MS = 60_000;
/** Longer than any repeat window, which goes by the log. */
const REVIEW_AFTER_MS = 600_000;
/** How far back a process that has just started looks for hooks that have had alerts. */
const FIRST_REACH_MS = 3_600_000;
const BATCH_SIZE = 100;

/** A resend holds its idempotency key. A delivery that the lanes name may be taken up again. */
const IS_IDLE = `a.state IN ('accepted', 'test') AND a.source <> 'resend' AND NOT EXISTS (
  SELECT 1 FROM deliveries d WHERE d.alert_id = a.id AND (d.due_at IS NOT NULL OR INSTR(d.progress, '"requests":[]') = 0
    OR EXISTS (SELECT 1 FROM lane_books l WHERE l.account_id = d.account_id AND INSTR(l.book, d.id) > 0)))`;

/** Holds to the log's ceiling those alerts that had to be stored, and then sent nothing: such as exits of a flat lane. */
@Injectable()
export class IdleAlerts implements OnApplicationBootstrap {
  private fromId = idAged(FIRST_REACH_MS);

  constructor(
    private readonly db: Database,
    private readonly allowances: LogAllowances,
    private readonly background: Background,
  ) {}

  onApplicationBootstrap(): void {
    this.background.every('Dropping alerts that traded nothing', ROUND_PAUSE_MS, () => this.round());
  }

  private async round(): Promise<void> {
    const toId = idAged(REVIEW_AFTER_MS);
    const hooks = await this.db.query<{ hookId: string }>(
      'SELECT DISTINCT hook_id AS hookId FROM alerts FORCE INDEX (PRIMARY) WHERE id > ? AND id < ?',
      [this.fromId, toId],
    );
    for (const { hookId } of hooks) {
      for (let more = true; more && this.background.isWorking;) {
        more = await this.db.transaction((manager) =>
          this.allowances.use(manager, { hookId, stage: 'outcome' }, (each) => this.review(manager, each, toId)),
        );
      }
    }
    this.fromId = toId;
  }

  /** Reviews one batch, and says whether more may follow. */
  private async review(manager: EntityManager, allowance: LogAllowance, toId: string): Promise<boolean> {
    const alerts = await manager.query<{ id: string; bytes: unknown; idle: unknown }[]>(
      `SELECT a.id, LENGTH(a.raw) AS bytes, (${IS_IDLE}) AS idle FROM alerts a FORCE INDEX (alerts_by_hook)
       WHERE a.hook_id = ? AND a.id > ? AND a.id < ? ORDER BY a.id LIMIT ${BATCH_SIZE}`,
      [allowance.hookId, allowance.reviewedTo ?? this.fromId, toId],
    );
    const now = Clock.now();
    const over = alerts.filter(({ idle, bytes }) => Number(idle) === 1 && !spend(allowance, Number(bytes), now));
    await deleteAlerts(
      manager,
      over.map(({ id }) => id),
    );
    countDropped(allowance, over.length, now);
    allowance.reviewedTo = alerts.at(-1)?.id ?? allowance.reviewedTo;
    return alerts.length === BATCH_SIZE;
  }
}

function idAged(ageMs: number): string {
  return firstIdAt('alr', new Date(Clock.nowMs() - ageMs));
}
