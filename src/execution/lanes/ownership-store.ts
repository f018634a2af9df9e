import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { KeepsRequests } from '../../orders/requests/retention.js';
import { batched } from '../../platform/database/batched.js';
import { Database, isDuplicate } from '../../platform/database/database.js';
import type { Table, Write } from '../../platform/database/table.js';
import { mayBeStep } from '../steps/step-key.js';
import { StoredOwnership } from './ownership.entity.js';
import { NOTHING_OWNED, holdingsOf, isOpen, type Lane, type Ownership } from './ownership.js';

export const LOOK_IN_DOUBT_MS = 5000;
/** Every use of a lane compares it with the terminal, so this only clears out what is long gone. */
const LOOK_AT_REST_MS = 60_000;
/** Due whatever the clock is set to. */
const ALWAYS_DUE = new Date(0);
const MAX_ACCOUNTS = 100_000;

@Injectable()
export class OwnershipStore {
  private readonly byAccount = batched(
    (accounts) => this.table.select('WHERE account_id IN (?)', [accounts]),
    ({ accountId }) => accountId,
  );
  private readonly table: Table<StoredOwnership>;

  constructor(private readonly db: Database) {
    this.table = db.table(StoredOwnership);
  }

  async find(account: string): Promise<StoredOwnership | undefined> {
    return (await this.byAccount(account))[0];
  }

  /** Nobody else can change it until the transaction ends. */
  async lock(account: string, manager: EntityManager): Promise<StoredOwnership | undefined> {
    return (await this.table.select('WHERE account_id = ? FOR UPDATE', [account], manager))[0];
  }

  async create(account: Account): Promise<StoredOwnership> {
    const made = { accountId: account.id, workspaceId: account.workspaceId, version: 0, ...columnsOf(NOTHING_OWNED) };
    // If another worker made it first, a write on top of this one fails its compare-and-set.
    await this.table.insert(made).catch((error: unknown) => {
      if (!isDuplicate(error)) throw error;
    });
    return made;
  }

  /** As last stored, without asking a terminal. */
  async openLanesIn(workspace: string, manager?: EntityManager): Promise<(Lane & { accountId: string })[]> {
    const open = `WHERE workspace_id = ? AND open_since IS NOT NULL LIMIT ${MAX_ACCOUNTS}`;
    const rows = await this.table.select(open, [workspace], manager);
    return rows.flatMap(({ accountId, ownership }) =>
      ownership.lanes.filter(isOpen).map((lane) => ({ ...lane, accountId })),
    );
  }

  async anyLaneIsOpen(): Promise<boolean> {
    return (await this.db.query('SELECT 1 FROM lane_books WHERE look_at IS NOT NULL LIMIT 1')).length > 0;
  }

  async workspacesWithOpenLanes(): Promise<string[]> {
    const open = `SELECT DISTINCT workspace_id AS id FROM lane_books WHERE look_at IS NOT NULL LIMIT ${MAX_ACCOUNTS}`;
    return (await this.db.query<{ id: string }>(open)).map(({ id }) => id);
  }

  dueWithin(ms: number): Promise<Pick<StoredOwnership, 'accountId' | 'lookAt'>[]> {
    return this.db.query(
      `SELECT account_id AS accountId, look_at AS lookAt FROM lane_books WHERE look_at <= ? OR look_at > ? LIMIT ${MAX_ACCOUNTS}`,
      [new Date(Clock.nowMs() + ms), latestLook()],
    );
  }

  /** False if someone else has changed it since it was read. */
  save(read: StoredOwnership, ownership: Ownership, manager?: EntityManager): Promise<boolean> {
    const write = this.writeOf(read, ownership);
    return manager ? this.table.compareAndSetIn(manager, [write]) : this.table.compareAndSet(write);
  }

  /** For storing it together with another row. */
  writeOf({ accountId, version }: StoredOwnership, ownership: Ownership): Write {
    return this.table.writeOf({ ...columnsOf(ownership), version: version + 1 }, { accountId, version });
  }

  async postponeLook(stored: StoredOwnership): Promise<void> {
    const { lookAt } = columnsOf(stored.ownership);
    if (lookAt?.getTime() === stored.lookAt?.getTime()) return;
    await this.table.update({ lookAt }, 'account_id = ? AND version = ?', [stored.accountId, stored.version]);
  }

  async remove(accountId: string): Promise<void> {
    await this.db.repository(StoredOwnership).delete({ accountId });
  }

  /** An open lane is worked out from its entries and closes, however old. It needs no change of levels. */
  @KeepsRequests()
  async requestsInUse(account: string, requests: readonly StoredRequest[]): Promise<StoredRequest[]> {
    const openSince = (await this.find(account))?.openSince;
    const steps = requests.filter(mayBeStep);
    return steps.filter(({ intent, createdAt }) => intent.kind !== 'levels' && openSince && openSince <= createdAt);
  }
}

function columnsOf(ownership: Ownership): Pick<StoredOwnership, 'ownership' | 'openSince' | 'lookAt'> {
  const holdings = holdingsOf(ownership);
  if (holdings.length === 0) return { ownership, openSince: null, lookAt: null };
  const inDoubt = holdings.some(({ order, missingSinceMs, closedBy }) => !order || (missingSinceMs ?? closedBy));
  const waitMs = inDoubt ? LOOK_IN_DOUBT_MS : LOOK_AT_REST_MS;
  const mayLackStop = holdings.some(({ protectedBy }) => protectedBy);
  const openSince = new Date(Math.min(...holdings.map(({ madeAtMs }) => madeAtMs)));
  return { ownership, openSince, lookAt: mayLackStop ? ALWAYS_DUE : new Date(Clock.nowMs() + waitMs) };
}

export function isDue({ lookAt }: Pick<StoredOwnership, 'lookAt'>): boolean {
  return lookAt !== null && (lookAt <= Clock.now() || lookAt > latestLook());
}

/** No look is put off for longer, so a later one was stored before the clock was set back. */
function latestLook(): Date {
  return new Date(Clock.nowMs() + LOOK_AT_REST_MS + 1000);
}
