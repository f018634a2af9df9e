import { Injectable } from '@nestjs/common';
import { In, type EntityManager } from 'typeorm';
import { INTEREST_CHANGED } from '../feed/consumer.js';
import { Database } from '../platform/database/database.js';
import { Events, type Topic } from '../platform/events.js';
import { keepName } from '../platform/names/former-name.entity.js';
import { NamesIds, type NameRow } from '../platform/names/names.js';
import { groupBy } from '../trading/group-by.js';
import { Copier, Follower } from './copier.entity.js';

const MAX_LISTED = 10_000;

/** A copier or one of its followers was made, changed or ended. */
export const COPIER_CHANGED: Topic<{ copier: string }> = { name: 'copier_changed' };

export interface CopierWithFollowers extends Copier {
  /** In the order in which they were added. */
  followers: Follower[];
}

/** The tables of copiers and their followers. A method with a `manager` joins its transaction. */
@Injectable()
export class CopierStore {
  constructor(
    private readonly db: Database,
    private readonly events: Events,
  ) {}

  async find(id: string): Promise<CopierWithFollowers | undefined> {
    return (await this.read('WHERE id = ?', [id], this.db.manager))[0];
  }

  /** The copier as it is now. Nobody else can change it or its followers until the transaction ends. */
  async lock(manager: EntityManager, id: string): Promise<CopierWithFollowers | undefined> {
    return (await this.read('WHERE id = ? FOR UPDATE', [id], manager))[0];
  }

  async inWorkspaces(workspaces: readonly string[], manager = this.db.manager): Promise<CopierWithFollowers[]> {
    if (workspaces.length === 0) return [];
    return this.read(`WHERE workspace_id IN (?) ORDER BY id LIMIT ${MAX_LISTED}`, [workspaces], manager);
  }

  /** Those that the account leads or follows. */
  involving(account: string, manager = this.db.manager): Promise<CopierWithFollowers[]> {
    const ids = `SELECT id FROM copiers WHERE leader_id = ?
      UNION SELECT copier_id FROM copier_followers WHERE account_id = ?`;
    return this.read(`WHERE id IN (SELECT id FROM (${ids}) involved) ORDER BY id`, [account, account], manager);
  }

  ledBy(account: string): Promise<CopierWithFollowers[]> {
    return this.read('WHERE leader_id = ? ORDER BY id', [account], this.db.manager);
  }

  /** The accounts that lead a copier: all of them, or those among `only`. */
  async leaders(only?: readonly string[]): Promise<string[]> {
    if (only?.length === 0) return [];
    const rows = await this.db.query<{ id: string }>(
      `SELECT DISTINCT leader_id AS id FROM copiers ${only ? 'WHERE leader_id IN (?)' : ''} LIMIT ${MAX_LISTED}`,
      only ? [only] : [],
    );
    return rows.map(({ id }) => id);
  }

  /** Of every workspace, and without their followers. */
  all(): Promise<Copier[]> {
    return this.db.table(Copier).select(`ORDER BY id LIMIT ${MAX_LISTED}`, []);
  }

  count(): Promise<number> {
    return this.db.repository(Copier).count();
  }

  @NamesIds('cpr')
  async names(ids: string[]): Promise<NameRow[]> {
    const copiers = await this.db.repository(Copier).findBy({ id: In(ids) });
    return copiers.map(({ id, workspaceId, name, state }) => ({ id, workspaceId, name, gone: state === 'ending' }));
  }

  async insert(manager: EntityManager, { followers, ...copier }: CopierWithFollowers): Promise<void> {
    await manager.insert(Copier, copier);
    await this.db.table(Follower).insertAll(followers, manager);
  }

  async update(manager: EntityManager, id: string, changes: Partial<Copier>): Promise<void> {
    await manager.update(Copier, { id }, changes);
  }

  /** Keeps a look at the leader that began before this change from being stored. */
  async countChange(manager: EntityManager, id: string): Promise<void> {
    await manager.increment(Copier, { id }, 'revision', 1);
  }

  async saveFollowers(manager: EntityManager, followers: Follower[]): Promise<void> {
    if (followers.length > 0) await manager.upsert(Follower, followers, ['copierId', 'accountId']);
  }

  async deleteFollowers(manager: EntityManager, copierId: string, accounts: readonly string[]): Promise<void> {
    await manager.delete(Follower, { copierId, accountId: In(accounts) });
  }

  /** Its name is kept, for the logs that hold its id. */
  async delete(manager: EntityManager, copier: Copier): Promise<void> {
    await manager.delete(Follower, { copierId: copier.id });
    await manager.delete(Copier, { id: copier.id });
    await keepName(manager, copier);
  }

  /** Call it once a change of the copier is committed. */
  announce({ id, leaderId }: Copier): void {
    this.events.publish(INTEREST_CHANGED, { account: leaderId });
    this.events.publish(COPIER_CHANGED, { copier: id });
  }

  private async read(rest: string, parameters: unknown[], manager: EntityManager): Promise<CopierWithFollowers[]> {
    const copiers = await this.db.table(Copier).select(rest, parameters, manager);
    if (copiers.length === 0) return [];
    const followers = await this.db
      .table(Follower)
      .select('WHERE copier_id IN (?) ORDER BY created_at, account_id', [copiers.map(({ id }) => id)], manager);
    const byCopier = groupBy(followers, ({ copierId }) => copierId);
    return copiers.map((copier) => ({ ...copier, followers: byCopier.get(copier.id) ?? [] }));
  }
}
