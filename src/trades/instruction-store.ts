import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import type { Table } from '../platform/database/table.js';
import { isId } from '../platform/ids.js';
import { InstructionKey, StoredInstruction, type Withdrawal } from './instruction.entities.js';

const MAX_AWAITING = 5000;

@Injectable()
export class InstructionStore {
  private readonly table: Table<StoredInstruction>;
  private readonly keys: Table<InstructionKey>;

  constructor(db: Database) {
    this.table = db.table(StoredInstruction);
    this.keys = db.table(InstructionKey);
  }

  async find(id: string): Promise<StoredInstruction | undefined> {
    return isId('ins', id) ? (await this.findAll([id]))[0] : undefined;
  }

  findAll(ids: readonly string[]): Promise<StoredInstruction[]> {
    return this.table.select('WHERE id IN (?)', [ids]);
  }

  /** The first instruction that has used the key on any of the accounts. */
  async findByKey(accounts: readonly string[], keyHash: string): Promise<StoredInstruction | undefined> {
    const [first] = await this.table.select(
      'WHERE id = (SELECT MIN(instruction_id) FROM instruction_keys WHERE account_id IN (?) AND key_hash = ?)',
      [accounts, keyHash],
    );
    return first;
  }

  /** Throws a duplicate error if its key is taken on any of its accounts. */
  async insert(stored: StoredInstruction, manager: EntityManager): Promise<void> {
    const { id: instructionId, keyHash, accounts } = stored;
    // Sorted, so that two calls with the same key take their locks in the same order.
    const keys = keyHash ? accounts.toSorted().map((accountId) => ({ accountId, keyHash, instructionId })) : [];
    await this.keys.insertAll(keys, manager);
    await this.table.insertAll([stored], manager);
  }

  /** Those that wait for a person, in these workspaces or in all. The oldest first. */
  awaiting(workspaces?: readonly string[], manager?: EntityManager): Promise<StoredInstruction[]> {
    const rest = `WHERE stage = 'awaiting' ${workspaces ? 'AND workspace_id IN (?)' : ''} ORDER BY id LIMIT ${MAX_AWAITING}`;
    return this.table.select(`FORCE INDEX (instructions_awaiting) ${rest}`, workspaces ? [workspaces] : [], manager);
  }

  /** False if it no longer waits. */
  endWait(id: string, stage: 'submitted' | Withdrawal, manager: EntityManager): Promise<boolean> {
    const write = this.table.writeOf({ stage, endedAt: Clock.now() }, { id, stage: 'awaiting' });
    return this.table.compareAndSetIn(manager, [write]);
  }

  /** Frees their keys. */
  async delete(ids: readonly string[], manager: EntityManager): Promise<void> {
    await manager.query('DELETE FROM instruction_keys WHERE instruction_id IN (?)', [ids]);
    await manager.query('DELETE FROM instructions WHERE id IN (?)', [ids]);
  }
}
