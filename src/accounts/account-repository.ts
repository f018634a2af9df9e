import { Injectable } from '@nestjs/common';
import { In, IsNull, LessThan, MoreThan, Not, type EntityManager, type Repository } from 'typeorm';
import { FindsGrantableAccounts } from '../access/credentials.js';
import { Database } from '../platform/database/database.js';
import { batched } from '../platform/database/batched.js';
import type { Table } from '../platform/database/table.js';
import { isId } from '../platform/ids.js';
import type { Grant } from '../platform/principal.js';
import type { Limits, LossRecord } from '../trading/limits.js';
import { Account } from './account.entity.js';

const MAX_LISTED = 10_000;
const MAX_FOLLOWED = 100_000;
const PAGE_SIZE = 5000;
const MAX_ORPHANS_PER_ROUND = 1000;

const SUMMARY = {
  id: 'id',
  workspaceId: 'workspace_id',
  hostId: 'host_id',
  desired: 'desired',
  generation: 'generation',
  leaseUntil: 'lease_until',
  loginRefused: 'login_refused',
  killSince: 'kill_since',
  heldSince: 'held_since',
} as const;

/** The few columns that a pass over all accounts needs. */
export type AccountSummary = Pick<Account, keyof typeof SUMMARY>;

export type LimitedAccount = Pick<Account, 'id' | 'workspaceId' | 'lossRecord' | 'killSince' | 'killLock'> & {
  limits: Limits;
};
type KillSwitchColumns = Pick<Account, 'killEpoch' | 'killSince' | 'killBy' | 'killDeviation' | 'killLock'>;

/** What other modules may read and change in the `accounts` table. A method with a `manager` joins its transaction. */
@Injectable()
export class AccountRepository {
  private readonly byId = batched(
    (ids) => this.table.select('WHERE id IN (?)', [ids]),
    ({ id }) => id,
  );
  private readonly table: Table<Account>;
  private readonly rows: Repository<Account>;

  constructor(private readonly db: Database) {
    this.table = db.table(Account);
    this.rows = db.repository(Account);
  }

  async find(id: unknown): Promise<Account | undefined> {
    return isId('acc', id) ? (await this.byId(id))[0] : undefined;
  }

  grantedBy(
    grants: readonly Pick<Grant, 'workspace' | 'accounts'>[],
    { after = '', take = MAX_LISTED }: { after?: string; take?: number } = {},
  ): Promise<Account[]> {
    const where = grants.map(({ workspace, accounts }) => ({
      workspaceId: workspace,
      id: accounts ? In(accounts.filter((id) => id > after)) : MoreThan(after),
    }));
    return this.rows.find({ where, order: { id: 'ASC' }, take });
  }

  /** Whether any workspace has this account at a broker. */
  hasBrokerAccount(brokerIdentity: string): Promise<boolean> {
    return this.rows.existsBy({ brokerIdentity });
  }

  /** Across all workspaces. */
  newestFirst(before: string | undefined, take: number): Promise<Account[]> {
    return this.rows.find({ where: before ? { id: LessThan(before) } : {}, order: { id: 'DESC' }, take });
  }

  /** Of `only` these, or of every account, read a page at a time. */
  async summaries(only?: readonly string[]): Promise<AccountSummary[]> {
    const columns = Object.entries(SUMMARY).map(([property, column]) => `${column} AS ${property}`);
    const select = `SELECT ${columns.join(', ')} FROM accounts`;
    if (only) return this.db.query(`${select} WHERE id IN (?)`, [only]);
    const nextPage = `${select} WHERE id > ? ORDER BY id LIMIT ${PAGE_SIZE}`;
    const all: AccountSummary[] = [];
    for (;;) {
      const page = await this.db.query<AccountSummary>(nextPage, [all.at(-1)?.id ?? '']);
      all.push(...page);
      if (page.length < PAGE_SIZE) return all;
    }
  }

  /** Those of `ids` that are accounts of the workspace. */
  @FindsGrantableAccounts()
  inWorkspace(workspaceId: string, ids: readonly string[]): Promise<Pick<Account, 'id' | 'driver'>[]> {
    return this.rows.find({ select: { id: true, driver: true }, where: { workspaceId, id: In(ids) } });
  }

  /** By id. A removed account has no entry. */
  async namesOf(ids: readonly string[]): Promise<Map<string, string>> {
    const found = await this.rows.find({ select: { id: true, name: true }, where: { id: In(ids) } });
    return new Map(found.map(({ id, name }) => [id, name]));
  }

  /** Among `only`, or among all. */
  async withLimits(only?: readonly string[]): Promise<LimitedAccount[]> {
    const found = await this.rows.find({
      select: { id: true, workspaceId: true, limits: true, lossRecord: true, killSince: true, killLock: true },
      where: { guarded: true, ...(only && { id: In(only) }) },
      take: MAX_FOLLOWED,
    });
    return found.flatMap(({ id, workspaceId, limits, lossRecord, killSince, killLock }) =>
      limits ? { id, workspaceId, limits, lossRecord, killSince, killLock } : [],
    );
  }

  withKillSwitchEngaged(only?: readonly string[]): Promise<Pick<Account, 'id' | 'killSince'>[]> {
    const where = { killSince: Not(IsNull()), ...(only && { id: In(only) }) };
    return this.rows.find({ select: { id: true, killSince: true }, where, take: MAX_FOLLOWED });
  }

  async idsInWorkspaces(workspaces: readonly string[], only?: readonly string[]): Promise<string[]> {
    const where = { workspaceId: In(workspaces), ...(only && { id: In(only) }) };
    return (await this.rows.find({ select: { id: true }, where, take: MAX_FOLLOWED })).map(({ id }) => id);
  }

  /** For each price source and host: how many of the paper accounts there that follow it are running. */
  priceFollowers(): Promise<{ source: string; host: string; running: string | number }[]> {
    return this.db.query(
      `SELECT feed_id AS source, host_id AS host, SUM(desired = 'running') AS running FROM accounts
       WHERE feed_id IS NOT NULL GROUP BY feed_id, host_id LIMIT ${MAX_LISTED}`,
    );
  }

  anyIsMt5(ids: readonly string[], manager = this.db.manager): Promise<boolean> {
    return manager.existsBy(Account, { id: In(ids), driver: Not('paper' as const) });
  }

  async allExist(ids: readonly string[], manager: EntityManager): Promise<boolean> {
    return (await manager.countBy(Account, { id: In(ids) })) === new Set(ids).size;
  }

  countIn(workspaceId: string, manager: EntityManager): Promise<number> {
    return manager.countBy(Account, { workspaceId });
  }

  countWithKillSwitchEngaged(): Promise<number> {
    return this.rows.countBy({ killSince: Not(IsNull()) });
  }

  async setKillSwitch(manager: EntityManager, id: string, changes: Partial<KillSwitchColumns>): Promise<void> {
    await manager.update(Account, { id }, changes);
  }

  /** Raising `guardTurn` fails the hand-over of every entry that was checked against the old limits. */
  async setLimits(
    manager: EntityManager,
    { id, guardTurn }: Account,
    { limits, lossRecord }: Pick<Account, 'limits' | 'lossRecord'>,
  ): Promise<void> {
    const changes = { limits, lossRecord, guarded: limits !== null, guardTurn: guardTurn + 1, inFlight: null };
    await manager.update(Account, { id }, changes);
  }

  /** Does nothing if the stored one has changed since `account` was read, or the limits have been removed. */
  async replaceLossRecord({ id, lossRecord: before }: Account, lossRecord: LossRecord): Promise<void> {
    const stored = before && JSON.stringify(before);
    if (stored === JSON.stringify(lossRecord)) return;
    await this.table.update({ lossRecord }, 'id = ? AND loss_book <=> ? AND limits IS NOT NULL', [id, stored]);
  }

  /** After a restore, no account sends an entry until the operator resumes it. */
  async holdAllEntries(since: Date): Promise<void> {
    await this.db.query('UPDATE accounts SET held_since = ?, tally = NULL', [since]);
  }

  withEntriesHeld(): Promise<Account[]> {
    return this.rows.find({ where: { heldSince: Not(IsNull()) }, order: { id: 'ASC' } });
  }

  async resumeEntries(manager: EntityManager, ids: readonly string[]): Promise<void> {
    await manager.update(Account, { id: In(ids) }, { heldSince: null });
  }

  /** Stores what the hosts know of a restored account and its backup did not. */
  async catchUpAfterRestore(manager: EntityManager, id: string, changes: Partial<Account>): Promise<void> {
    await manager.update(Account, { id }, { id, ...changes });
  }

  async markRecoveredKeys(manager: EntityManager, id: string): Promise<void> {
    await manager.update(Account, { id }, { hasRecoveredKeys: true });
  }

  /** The ids of the accounts that have recovered keys and can get no more, because the restore is over. */
  async resumedWithRecoveredKeys(): Promise<string[]> {
    const where = { hasRecoveredKeys: true, heldSince: IsNull() };
    return (await this.rows.find({ select: { id: true }, where, take: MAX_LISTED })).map(({ id }) => id);
  }

  async unmarkRecoveredKeys(id: string): Promise<void> {
    await this.rows.update({ id, heldSince: IsNull() }, { hasRecoveredKeys: false });
  }

  /** For a module that keeps rows for each account: deletes those whose account has been removed. */
  async deleteOrphans(rows: Repository<{ accountId: string }>): Promise<void> {
    const owners = await rows
      .createQueryBuilder('owned')
      .select('owned.accountId', 'id')
      .distinct()
      .getRawMany<{ id: string }>();
    if (owners.length === 0) return;
    const existing = new Set((await this.summaries()).map(({ id }) => id));
    const removed = owners.filter(({ id }) => !existing.has(id)).slice(0, MAX_ORPHANS_PER_ROUND);
    for (const { id } of removed) await rows.delete({ accountId: id });
  }
}
