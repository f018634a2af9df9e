import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { KeepsRequests } from '../../orders/requests/retention.js';
import { Database, isDuplicate } from '../../platform/database/database.js';
import type { Table, Write } from '../../platform/database/table.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { EMPTY_BOOK, holdingsOf, isManaged, type Book } from './lanes.js';
import { StoredBook } from './stored-lanes.entity.js';

const LOOK_IN_DOUBT_MS = 5000;
/** Every use of a lane reconciles it, so this only keeps the book from holding what is long gone. */
const LOOK_AT_REST_MS = 60_000;
/** Whatever the clock is set to. */
const ALWAYS_DUE = new Date(0);
const MAX_BOOKS = 100_000;

@Injectable()
export class BookStore {
  private readonly table: Table<StoredBook>;

  constructor(
    private readonly accounts: AccountRepository,
    private readonly db: Database,
  ) {
    this.table = db.table(StoredBook);
  }

  async find(account: string): Promise<StoredBook | undefined> {
    return (await this.table.select('WHERE account_id = ?', [account]))[0];
  }

  async make(account: Account): Promise<StoredBook> {
    const made = { accountId: account.id, workspaceId: account.workspaceId, version: 0, ...columnsOf(EMPTY_BOOK) };
    // If another worker made it first, a write on top of this one fails its compare-and-set.
    await this.table.insert(made).catch((error: unknown) => {
      if (!isDuplicate(error)) throw error;
    });
    return made;
  }

  openIn(workspace: string, manager?: EntityManager): Promise<StoredBook[]> {
    return this.table.select(
      `WHERE workspace_id = ? AND open_since IS NOT NULL LIMIT ${MAX_BOOKS}`,
      [workspace],
      manager,
    );
  }

  async workspacesWithOpenLanes(): Promise<string[]> {
    const open = `SELECT DISTINCT workspace_id AS id FROM lane_books WHERE open_since IS NOT NULL LIMIT ${MAX_BOOKS}`;
    return (await this.db.query<{ id: string }>(open)).map(({ id }) => id);
  }

  async dueForALook(): Promise<string[]> {
    const due = `SELECT account_id AS id FROM lane_books WHERE look_at <= ? OR look_at > ? LIMIT ${MAX_BOOKS}`;
    return (await this.db.query<{ id: string }>(due, [Clock.now(), latestLook()])).map(({ id }) => id);
  }

  /** False if someone else has changed it since it was read. */
  save(read: StoredBook, book: Book): Promise<boolean> {
    return this.table.compareAndSet(this.writeOf(read, book));
  }

  /** For storing it together with another row. */
  writeOf({ accountId, version }: StoredBook, book: Book): Write {
    return this.table.writeOf({ ...columnsOf(book), version: version + 1 }, { accountId, version });
  }

  async postponeLook({ accountId, version, book }: StoredBook): Promise<void> {
    const { lookAt } = columnsOf(book);
    await this.table.update({ lookAt }, 'account_id = ? AND version = ?', [accountId, version]);
  }

  async remove(accountId: string): Promise<void> {
    await this.db.repository(StoredBook).delete({ accountId });
  }

  /** An open lane is worked out from its entries and closes, however old. It needs no change of levels. */
  @KeepsRequests()
  async requestsInUse(account: string, requests: readonly StoredRequest[]): Promise<StoredRequest[]> {
    const openSince = (await this.find(account))?.openSince;
    const ofLanes = requests.filter(({ source }) => source === 'hook' || source === 'managed_stop');
    return ofLanes.filter(({ intent, createdAt }) => intent.kind !== 'levels' && openSince && openSince <= createdAt);
  }

  @Recurring({ name: 'Deleting the lanes of removed accounts', everyMs: 600_000 })
  deleteOrphans(): Promise<void> {
    return this.accounts.deleteOrphans(this.db.repository(StoredBook));
  }
}

export function columnsOf(book: Book): Pick<StoredBook, 'book' | 'openSince' | 'lookAt'> {
  const holdings = holdingsOf(book);
  if (holdings.length === 0) return { book, openSince: null, lookAt: null };
  const inDoubt = holdings.some(({ order, missingSinceMs, closedBy }) => !order || (missingSinceMs ?? closedBy));
  const waitMs = inDoubt ? LOOK_IN_DOUBT_MS : LOOK_AT_REST_MS;
  const isUrgent = needsWatching(book) || holdings.some(({ protectedBy }) => protectedBy);
  const openSince = new Date(Math.min(...holdings.map(({ madeAtMs }) => madeAtMs)));
  return { book, openSince, lookAt: isUrgent ? ALWAYS_DUE : new Date(Clock.nowMs() + waitMs) };
}

export function isDue({ lookAt }: StoredBook): boolean {
  return lookAt !== null && (lookAt <= Clock.now() || lookAt > latestLook());
}

/** No look is put off for longer, so a later one was stored before the clock was set back. */
function latestLook(): Date {
  return new Date(Clock.nowMs() + LOOK_AT_REST_MS + 1000);
}

export function needsWatching(book: Book): boolean {
  return holdingsOf(book).some(({ management }) => isManaged(management));
}
