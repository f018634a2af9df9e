import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { DeliveryLog } from '../execution/deliveries/delivery-log.js';
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { OldRows } from '../platform/database/old-rows.js';
import { extensionPoint, Extensions } from '../platform/extensions.js';
import { firstIdAt } from '../platform/ids.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { InstructionStore } from './instruction-store.js';
import type { StoredInstruction } from './instruction.entities.js';

const DAY_MS = 86_400_000;
const BATCH_SIZE = 100;

/** For what has to outlast them. The method gets their deliveries, and if it throws they are not deleted yet. */
export const BeforeInstructionsAreDeleted =
  extensionPoint<(deliveries: readonly Delivery[]) => Promise<void>>('BeforeInstructionsAreDeleted');

/** Deletes instructions and their deliveries after RETENTION_DAYS, which frees their keys. */
@Injectable()
export class InstructionRetention {
  private readonly instructions: OldRows;

  constructor(
    private readonly db: Database,
    private readonly store: InstructionStore,
    private readonly deliveries: DeliveryLog,
    private readonly extensions: Extensions,
    keyedTasks: KeyedTasks,
    @Inject(Config) private readonly config: Config,
  ) {
    this.instructions = new OldRows('instructions', db, keyedTasks, BATCH_SIZE);
  }

  @Recurring({ name: 'Deleting old instructions', everyMs: 600_000, oncePerCluster: true })
  async round(): Promise<void> {
    const cutoff = new Date(Clock.nowMs() - this.config.RETENTION_DAYS * DAY_MS);
    await this.instructions.offer(firstIdAt('ins', cutoff), (ids) => this.drop(ids));
  }

  private async drop(ids: string[]): Promise<void> {
    const [old, deliveries] = await Promise.all([this.store.findAll(ids), this.deliveries.of(ids)]);
    const deliveriesOf = ({ id }: StoredInstruction) => deliveries.filter(({ instructionId }) => instructionId === id);
    const finished = old.filter((stored) => deliveriesOf(stored).every(({ dueAt }) => dueAt === null));
    if (finished.length === 0) return;
    for (const { run } of this.extensions.all(BeforeInstructionsAreDeleted)) await run(finished.flatMap(deliveriesOf));
    const finishedIds = finished.map(({ id }) => id);
    await this.db.transaction(async (manager) => {
      await this.deliveries.delete(finishedIds, manager);
      await this.store.delete(finishedIds, manager);
    });
  }
}
