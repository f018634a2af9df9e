import { Injectable } from '@nestjs/common';
import { In, IsNull, LessThan, type EntityManager } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { batched } from '../platform/database/batched.js';
import { Database } from '../platform/database/database.js';
import type { Table } from '../platform/database/table.js';
import { Events, type Topic } from '../platform/events.js';
import { isId } from '../platform/ids.js';
import type { Gauge, WatchedGauge } from './gauge.js';
import { Trigger, type TriggerState } from './trigger.entity.js';

/** A trigger of the account was made, or has stopped waiting. */
export const TRIGGERS_CHANGED: Topic<{ account: string }> = { name: 'triggers_changed' };

const MAX_ROWS = 1_000_000;
const BATCH_SIZE = 500;

type Changes = Partial<Omit<Trigger, 'words' | 'instruction' | 'outcome'>>;
type LevelsRow = Pick<Trigger, 'watches' | 'above' | 'below'> & { account: string; symbol: Buffer | null };

@Injectable()
export class TriggerStore {
  private readonly table: Table<Trigger>;
  /** The feed asks for all prices and all profits at the same moment, and one query answers both. */
  private readonly allLevels = batched(
    (kinds) => this.readLevels(kinds),
    ({ watches }) => watches,
  );

  constructor(
    private readonly db: Database,
    private readonly events: Events,
  ) {
    this.table = db.table(Trigger);
  }

  /** To be called once the change is committed. */
  announce(account: string): void {
    this.events.publish(TRIGGERS_CHANGED, { account });
  }

  insert(trigger: Trigger, manager: EntityManager): Promise<void> {
    return this.table.insertAll([trigger], manager);
  }

  async find(id: string, manager?: EntityManager): Promise<Trigger | undefined> {
    return isId('trg', id) ? (await this.table.select('WHERE id = ?', [id], manager))[0] : undefined;
  }

  async findByClaim(account: string, claim: string): Promise<Trigger | undefined> {
    return (await this.table.select('WHERE account_id = ? AND claim = ?', [account, claim]))[0];
  }

  /** Newest first. */
  page(account: string, states: readonly TriggerState[], before: string | undefined, count: number) {
    return this.table.select(
      `WHERE account_id = ? AND state IN (?) ${before ? 'AND id < ?' : ''} ORDER BY id DESC LIMIT ?`,
      [account, states, ...(before ? [before] : []), count],
    );
  }

  /** Oldest first. Without `accounts`, on all of them. */
  waitingOn(accounts?: readonly string[], manager?: EntityManager): Promise<Trigger[]> {
    const where = `WHERE state = 'waiting' ${accounts ? 'AND account_id IN (?)' : ''}`;
    return this.table.select(`${where} ORDER BY id LIMIT ${MAX_ROWS}`, accounts ? [accounts] : [], manager);
  }

  countWaiting(accountId: string, manager: EntityManager): Promise<number> {
    return manager.countBy(Trigger, { accountId, state: 'waiting' });
  }

  /** The member of the trigger's group whose condition was last met, if that was after `since`. */
  async metInGroup({ accountId, makerId, groupKey }: Trigger, since: Date, manager: EntityManager) {
    const where = 'WHERE account_id = ? AND maker_id = ? AND group_key = ? AND met_at > ?';
    const values = [accountId, makerId, groupKey, since];
    return (await this.table.select(`${where} ORDER BY met_at DESC LIMIT 1`, values, manager))[0];
  }

  /** By account, each gauge with the nearest levels that are waited for. */
  async nearestLevels(watches: Gauge['watches'], accounts?: readonly string[]): Promise<Map<string, WatchedGauge[]>> {
    const found = await (accounts ? this.readLevels([watches], accounts) : this.allLevels(watches));
    const byAccount = new Map<string, WatchedGauge[]>();
    for (const { account, symbol, above, below } of found) {
      const gauge = { watches, symbol: symbol?.toString() ?? null, above, below };
      byAccount.set(account, [...(byAccount.get(account) ?? []), gauge]);
    }
    return byAccount;
  }

  /** It reads only an index. */
  private readLevels(kinds: readonly string[], accounts?: readonly string[]): Promise<LevelsRow[]> {
    return this.db.query(
      `SELECT watches, account_id AS account, symbol, MIN(above) AS above, MAX(below) AS below
       FROM standing_triggers FORCE INDEX (triggers_by_level)
       WHERE state = 'waiting' AND watches IN (?) ${accounts ? 'AND account_id IN (?)' : ''}
       GROUP BY watches, account_id, symbol ORDER BY watches, account_id, symbol LIMIT ${MAX_ROWS}`,
      [kinds, ...(accounts ? [accounts] : [])],
    );
  }

  /** Who has a trigger waiting on which account. */
  makers(): Promise<{ id: string; workspace: string; account: string }[]> {
    return this.db.query(
      `SELECT DISTINCT maker_id AS id, workspace_id AS workspace, account_id AS account
       FROM standing_triggers FORCE INDEX (triggers_by_account_state) WHERE state = 'waiting' LIMIT ${MAX_ROWS}`,
    );
  }

  async nextDue(): Promise<Date | undefined> {
    const [next] = await this.db.query<{ at: Date | null }>('SELECT MIN(due_at) AS at FROM standing_triggers');
    return next?.at ?? undefined;
  }

  /** `waits` tells the accounts on which a trigger's time or expiry has come from those where one owes something. */
  async accountsDue(): Promise<{ account: string; waits: boolean }[]> {
    const rows = await this.db.query<{ account: string; waits: number | string }>(
      `SELECT account_id AS account, MAX(state = 'waiting') AS waits FROM standing_triggers FORCE INDEX (triggers_due)
       WHERE due_at <= ? GROUP BY account_id LIMIT ${BATCH_SIZE}`,
      [Clock.now()],
    );
    return rows.map(({ account, waits }) => ({ account, waits: Number(waits) === 1 }));
  }

  /** Those that owe an instruction or a notice, or whose instruction is to be looked at again. Exits come first. */
  owing(account: string): Promise<Trigger[]> {
    return this.table.select(
      `WHERE account_id = ? AND state IN ('firing', 'fired', 'missed', 'cancelled', 'expired') AND due_at IS NOT NULL
       AND (instruction_id IS NULL OR due_at <= ?) ORDER BY action IN ('open', 'notify'), met_at, id LIMIT ${BATCH_SIZE}`,
      [account, Clock.now()],
    );
  }

  /** The caller holds the account's lock, under which alone a trigger stops waiting. */
  async stopWaiting(ids: readonly string[], changes: Changes, manager: EntityManager): Promise<void> {
    if (ids.length > 0) await manager.update(Trigger, { id: In(ids) }, { endedAt: Clock.now(), ...changes });
  }

  /** Changes nothing if the trigger has moved on since it was read, or owes nothing any more. */
  advance({ id, state }: Trigger, changes: Partial<Trigger>): Promise<boolean> {
    return this.table.update(changes, 'id = ? AND state = ? AND due_at IS NOT NULL', [id, state]);
  }

  firing(): Promise<Trigger[]> {
    return this.table.select(`WHERE state = 'firing' LIMIT ${MAX_ROWS}`, []);
  }

  async deleteOn(accountId: string, manager: EntityManager): Promise<void> {
    await manager.delete(Trigger, { accountId });
  }

  /** Returns whether more may be left. */
  async deleteEndedBefore(cutoff: Date): Promise<boolean> {
    const repository = this.db.repository(Trigger);
    const old = await repository.find({
      select: { id: true },
      where: { endedAt: LessThan(cutoff), dueAt: IsNull() },
      take: BATCH_SIZE,
    });
    if (old.length > 0) await repository.delete(old.map(({ id }) => id));
    return old.length === BATCH_SIZE;
  }
}
