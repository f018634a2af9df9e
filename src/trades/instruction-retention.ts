import { Inject, Injectable } from '@nestjs/common';
import { AccountRepository } from '../accounts/account-repository.js';
import { Clock } from '../clock/clock.js';
import { DeliveryLog } from '../execution/deliveries/delivery-log.js';
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { OldRows } from '../platform/database/old-rows.js';
import { firstIdAt } from '../platform/ids.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { InstructionStore } from './instruction-store.js';
import { EntryNote, type StoredInstruction } from './instruction.entities.js';

const DAY_MS = 86_400_000;
const BATCH_SIZE = 100;

/**
 * Deletes instructions and their deliveries after RETENTION_DAYS, which frees their keys. Each entry leaves a note,
 * which is kept as long as the audit log.
 */
@Injectable()
export class InstructionRetention {
  private readonly instructions: OldRows;
  private readonly notes: OldRows;

  constructor(
    private readonly db: Database,
    private readonly store: InstructionStore,
    private readonly deliveries: DeliveryLog,
    private readonly accounts: AccountRepository,
    keyedTasks: KeyedTasks,
    @Inject(Config) private readonly config: Config,
  ) {
    this.instructions = new OldRows('instructions', db, keyedTasks, BATCH_SIZE);
    this.notes = new OldRows('entry_notes', db, keyedTasks);
  }

  @Recurring({ name: 'Deleting old instructions', everyMs: 600_000, oncePerCluster: true })
  async round(): Promise<void> {
    const ago = (days: number) => new Date(Clock.nowMs() - days * DAY_MS);
    const notes = this.db.repository(EntryNote);
    await this.instructions.offer(firstIdAt('ins', ago(this.config.RETENTION_DAYS)), (ids) => this.drop(ids));
    await this.notes.offer(firstIdAt('dlv', ago(this.config.AUDIT_RETENTION_DAYS)), (ids) => notes.delete(ids));
    await this.accounts.deleteOrphans(this.db.repository<{ accountId: string }>(EntryNote));
  }

  private async drop(ids: string[]): Promise<void> {
    const [old, deliveries] = await Promise.all([this.store.findAll(ids), this.deliveries.of(ids)]);
    const deliveriesOf = ({ id }: StoredInstruction) => deliveries.filter(({ instructionId }) => instructionId === id);
    const finished = old.filter((stored) => deliveriesOf(stored).every(({ dueAt }) => dueAt === null));
    if (finished.length === 0) return;
    const notes = finished.flatMap((stored) => deliveriesOf(stored).flatMap((delivery) => noteOf(stored, delivery)));
    const finishedIds = finished.map(({ id }) => id);
    await this.db.transaction(async (manager) => {
      await this.db.table(EntryNote).insertAll(notes, manager, 'skip_duplicates');
      await this.deliveries.delete(finishedIds, manager);
      await this.store.delete(finishedIds, manager);
    });
  }
}

function noteOf({ maker, note }: StoredInstruction, { id, accountId, progress: { opened } }: Delivery): EntryNote[] {
  if (!opened?.order) return [];
  return [{ id, accountId, orderTicket: opened.order, source: maker.source, note, firstStop: opened.sl || null }];
}
