import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { Delivery } from './delivery.entity.js';

type OutcomeCount = Pick<Delivery, 'instructionId' | 'state' | 'reason'> & { count: number };

/** Deliveries by the id of their instruction, for an owner that keeps a log. It is also the owner that deletes them. */
@Injectable()
export class DeliveryLog {
  private readonly table: Table<Delivery>;

  constructor(private readonly db: Database) {
    this.table = db.table(Delivery);
  }

  of(instructions: readonly string[], manager?: EntityManager): Promise<Delivery[]> {
    return this.table.select('WHERE instruction_id IN (?) ORDER BY id', [instructions], manager);
  }

  async countOutcomes(instructions: readonly string[], account: string | undefined): Promise<OutcomeCount[]> {
    if (instructions.length === 0) return [];
    const rows = await this.db.query<Omit<OutcomeCount, 'count'> & { count: string }>(
      `SELECT instruction_id AS instructionId, state, reason, COUNT(*) AS count FROM deliveries FORCE INDEX (deliveries_by_instruction)
       WHERE instruction_id IN (?) AND account_id = COALESCE(?, account_id) GROUP BY instruction_id, state, reason`,
      [instructions, account ?? null],
    );
    return rows.map((row) => ({ ...row, count: Number(row.count) }));
  }

  /** The owner's newest instructions with an id below `before` that have a delivery with this reason, or to this account. */
  async newestWith(
    owner: string,
    by: { reason: string } | { account: string },
    before: string,
    count: number,
  ): Promise<string[]> {
    const [index, column, value] =
      'reason' in by
        ? ['deliveries_by_reason', 'reason', by.reason]
        : ['deliveries_by_owner', 'account_id', by.account];
    return this.ids(
      `FORCE INDEX (${index}) WHERE owner_id = ? AND ${column} = ? AND instruction_id < ? ORDER BY instruction_id DESC LIMIT ?`,
      [owner, value, before, count],
    );
  }

  /** Those of the instructions that have a delivery to the account, with this reason if one is given. */
  deliveredTo(instructions: readonly string[], owner: string, account: string, reason?: string): Promise<string[]> {
    return this.ids(
      `FORCE INDEX (deliveries_by_owner) WHERE owner_id = ? AND account_id = ? AND instruction_id IN (?) AND (? IS NULL OR reason = ?)`,
      [owner, account, instructions, reason ?? null, reason ?? null],
    );
  }

  unfinishedAmong(instructions: readonly string[]): Promise<string[]> {
    return this.ids('WHERE instruction_id IN (?) AND due_at IS NOT NULL', [instructions]);
  }

  /** Those of the instructions that have made a request or may yet: a delivery that a lane names can be revived. */
  async activeAmong(instructions: readonly string[], manager: EntityManager): Promise<string[]> {
    if (instructions.length === 0) return [];
    return this.ids(
      `d WHERE instruction_id IN (?) AND (due_at IS NOT NULL OR INSTR(progress, '"requests":[]') = 0
       OR EXISTS (SELECT 1 FROM lane_books l WHERE l.account_id = d.account_id AND INSTR(l.ownership, d.id) > 0))`,
      [instructions],
      manager,
    );
  }

  async delete(instructions: readonly string[], manager: EntityManager): Promise<void> {
    await manager.query('DELETE FROM deliveries WHERE instruction_id IN (?)', [instructions]);
  }

  private async ids(rest: string, parameters: unknown[], manager = this.db.manager): Promise<string[]> {
    const rows = await manager.query<{ id: string }[]>(
      `SELECT DISTINCT instruction_id AS id FROM deliveries ${rest}`,
      parameters,
    );
    return rows.map(({ id }) => id);
  }
}
