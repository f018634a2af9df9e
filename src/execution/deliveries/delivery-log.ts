import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { aimKeyOf } from '../instructions/aim.js';
import { deliveryOfStep } from '../steps/step-key.js';
import { DELIVERY_STATES, Delivery, type DeliveryState } from './delivery.entity.js';

type OutcomeCount = Pick<Delivery, 'instructionId' | 'state' | 'reason'> & {
  count: number;
  /** The worst of their last fills against the signal. */
  slippagePips: number | null;
};

export type BriefDelivery = Pick<Delivery, 'instructionId' | 'accountId' | 'tag' | 'state' | 'reason' | 'message'>;

interface DeliveryMatch {
  account?: string;
  reason?: string;
  states?: readonly DeliveryState[];
}

const ACTION = `JSON_UNQUOTE(JSON_EXTRACT(job, '$.instruction.action'))`;
const MAX_LOOKED_AT = 1000;
const MAX_COMPARED = 20;
const MAX_LANES = 100_000;
const MAX_IN_FULL = 5000;
const MAX_BRIEF = 20_000;
const BRIEF =
  'SELECT instruction_id AS instructionId, account_id AS accountId, tag, state, reason, message FROM deliveries';
const UNFINISHED = "state IN ('queued', 'running', 'unknown')";

/** By column, the index that has an owner's deliveries in the order of their instructions. */
const INDEXES = { reason: 'deliveries_by_reason', state: 'deliveries_by_state', account_id: 'deliveries_by_owner' };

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

  async findAll(ids: readonly string[]): Promise<Delivery[]> {
    return ids.length === 0 ? [] : this.table.select('WHERE id IN (?)', [ids]);
  }

  /** Oldest first. Where there are too many, the oldest are left out. */
  async latestOf(instructions: readonly string[], account?: string): Promise<Delivery[]> {
    if (instructions.length === 0) return [];
    const newestFirst = await this.table.select(
      `FORCE INDEX (deliveries_by_instruction) WHERE instruction_id IN (?) AND account_id = COALESCE(?, account_id)
       ORDER BY instruction_id DESC, id DESC LIMIT ${MAX_IN_FULL}`,
      [instructions, account ?? null],
    );
    return newestFirst.toReversed();
  }

  async briefly(instructions: readonly string[], accounts: readonly string[]): Promise<BriefDelivery[]> {
    if (instructions.length === 0 || accounts.length === 0) return [];
    return this.db.query(
      `${BRIEF} FORCE INDEX (deliveries_by_instruction) WHERE instruction_id IN (?) AND account_id IN (?)
       ORDER BY instruction_id DESC LIMIT ${MAX_BRIEF}`,
      [instructions, accounts],
    );
  }

  /** Without dry runs. */
  unfinishedOf(owner: string): Promise<BriefDelivery[]> {
    return this.db.query(
      `${BRIEF} FORCE INDEX (deliveries_by_state) WHERE owner_id = ? AND ${UNFINISHED}
       AND JSON_EXTRACT(job, '$.dry') IS NULL LIMIT ${MAX_BRIEF}`,
      [owner],
    );
  }

  /** Undefined for a request that is no delivery's step. */
  async instructionOf({ idempotencyKey }: StoredRequest): Promise<string | undefined> {
    const delivery = deliveryOfStep(idempotencyKey);
    return delivery && (await this.ids('WHERE id = ?', [delivery]))[0];
  }

  async countOutcomes(instructions: readonly string[], account: string | undefined): Promise<OutcomeCount[]> {
    if (instructions.length === 0) return [];
    const rows = await this.db.query<
      Omit<OutcomeCount, 'count' | 'slippagePips'> & { count: string; pips: string | null }
    >(
      `SELECT instruction_id AS instructionId, state, reason, COUNT(*) AS count,
         MAX(CAST(JSON_EXTRACT(progress, '$.lastFill.slippagePips') AS DECIMAL(20, 1))) AS pips
       FROM deliveries FORCE INDEX (deliveries_by_instruction)
       WHERE instruction_id IN (?) AND account_id = COALESCE(?, account_id) GROUP BY instruction_id, state, reason`,
      [instructions, account ?? null],
    );
    return rows.map(({ count, pips, ...row }) => ({
      ...row,
      count: Number(count),
      slippagePips: pips === null ? null : Number(pips),
    }));
  }

  /** The owner's newest instructions with an id below `before` that have a delivery with this value. */
  newestWith(owner: string, by: keyof typeof INDEXES, value: string, before: string, count: number): Promise<string[]> {
    return this.ids(
      `FORCE INDEX (${INDEXES[by]}) WHERE owner_id = ? AND ${by} = ? AND instruction_id < ? ORDER BY instruction_id DESC LIMIT ?`,
      [owner, value, before, count],
    );
  }

  /** Those of the instructions that have one delivery of which all that is given holds. */
  having(
    instructions: readonly string[],
    owner: string,
    { account, reason, states }: DeliveryMatch,
  ): Promise<string[]> {
    return this.ids(
      `FORCE INDEX (${account ? INDEXES.account_id : INDEXES.state})
       WHERE owner_id = ? ${account ? 'AND account_id = ?' : ''} AND state IN (?) AND instruction_id IN (?)
       ${reason ? 'AND reason = ?' : ''}`,
      [owner, account, states ?? DELIVERY_STATES, instructions, reason].filter((value) => value !== undefined),
    );
  }

  unfinishedAmong(instructions: readonly string[]): Promise<string[]> {
    return this.ids('WHERE instruction_id IN (?) AND due_at IS NOT NULL', [instructions]);
  }

  /** The owner's lanes in which a change of levels would have to wait. An exit that has begun holds none back. */
  busyLanes(owner: string): Promise<{ accountId: string; tag: string | null; since: Date }[]> {
    return this.db.query(
      `SELECT account_id AS accountId, tag, MIN(created_at) AS since FROM deliveries FORCE INDEX (deliveries_by_state)
       WHERE owner_id = ? AND ${UNFINISHED} AND (phase <> 'exit' OR state = 'queued')
       GROUP BY account_id, tag LIMIT ${MAX_LANES}`,
      [owner],
    );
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

  async isUnfinished(instruction: string, account: string): Promise<boolean> {
    const where = 'WHERE instruction_id = ? AND account_id = ? AND due_at IS NOT NULL';
    return (await this.ids(where, [instruction, account])).length > 0;
  }

  /**
   * Whether a later instruction of the owner was carried out on the account, and none has failed for `reason` since.
   * With `sameAim`, only those count that were to do what this one was. A dry run never does.
   */
  async wasDoneAfter(
    instruction: string,
    owner: string,
    account: string,
    { ticker, reason, sameAim }: { ticker?: string; reason?: string; sameAim: boolean },
  ): Promise<boolean> {
    const where = 'WHERE instruction_id = ? AND account_id = ?';
    const [failed] = sameAim ? await this.table.select(where, [instruction, account]) : [];
    if (sameAim && !failed) return false;
    const asked = failed?.job.instruction;

    const later = 'FORCE INDEX (deliveries_by_owner) WHERE owner_id = ? AND account_id = ? AND instruction_id > ?';
    const [oldest = instruction] = await this.ids(
      `${later} ORDER BY instruction_id DESC LIMIT 1 OFFSET ${MAX_LOOKED_AT}`,
      [owner, account, instruction],
    );
    const newestFirst = await this.table.select(
      `${later} AND due_at IS NULL AND (state = 'done' OR reason = ?) AND ticker <=> COALESCE(?, ticker)
       AND JSON_EXTRACT(job, '$.dry') IS NULL ${failed ? `AND tag <=> ? AND ${ACTION} = ?` : ''}
       ORDER BY instruction_id DESC LIMIT ${failed ? MAX_COMPARED : 1}`,
      [owner, account, oldest, reason ?? null, ticker ?? null, ...(failed ? [failed.tag, asked?.action] : [])],
    );
    return newestFirst.find(({ job }) => !asked || aimKeyOf(job.instruction) === aimKeyOf(asked))?.state === 'done';
  }

  private async ids(rest: string, parameters: unknown[], manager = this.db.manager): Promise<string[]> {
    const rows = await manager.query<{ id: string }[]>(
      `SELECT DISTINCT instruction_id AS id FROM deliveries ${rest}`,
      parameters,
    );
    return rows.map(({ id }) => id);
  }
}
