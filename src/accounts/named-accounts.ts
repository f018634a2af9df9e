import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { batched } from '../platform/database/batched.js';
import { Database } from '../platform/database/database.js';
import { extensionPoint, Extensions } from '../platform/extensions.js';
import { Account } from './account.entity.js';
import { nameKeyOf } from './unique-names.js';

/** Gives the SQL condition that a row of `accounts` has no unresolved trade request. */
export const SelectsIdleAccounts = extensionPoint<() => string>('SelectsIdleAccounts');

/** An order that has taken longer to get ready, as by reading the terminal, has its account looked at again. */
const GOOD_FOR_MS = 50;

/**
 * Reads the account that a call names. The same statement tells whether the account has an unresolved request, which
 * spares a new order a read of its own.
 */
@Injectable()
export class NamedAccounts implements OnModuleInit {
  readonly byId = batched(
    (ids) => this.read('id IN (?)', [ids]),
    ({ id }) => id,
  );
  private readonly idleAtMs = new WeakMap<object, number>();
  private idleCondition = 'FALSE';

  constructor(
    private readonly db: Database,
    private readonly extensions: Extensions,
  ) {}

  onModuleInit(): void {
    for (const { run } of this.extensions.all(SelectsIdleAccounts)) this.idleCondition = run();
  }

  /** Those of these workspaces that have the name, in any letter case and spacing. */
  async byName(name: string, workspaces: readonly string[]): Promise<Account[]> {
    if (workspaces.length === 0) return [];
    return this.read('workspace_id IN (?) AND name_key = ? ORDER BY id', [workspaces, nameKeyOf(name)]);
  }

  /** Whether this very row was read a moment ago, with no unresolved request. It is true once, for one order. */
  takeIdle(account: object): boolean {
    const idleAtMs = this.idleAtMs.get(account) ?? -Infinity;
    this.idleAtMs.delete(account);
    return Clock.monotonicMs() - idleAtMs <= GOOD_FOR_MS;
  }

  private async read(where: string, parameters: unknown[]): Promise<Account[]> {
    const askedMs = Clock.monotonicMs();
    const sql = `SELECT *, ${this.idleCondition} AS idle FROM accounts WHERE ${where}`;
    const table = this.db.table(Account);
    return (await this.db.query<{ idle: unknown }>(sql, parameters)).map((raw) => {
      const account = table.hydrate(raw);
      if (Number(raw.idle) === 1) this.idleAtMs.set(account, askedMs);
      return account;
    });
  }
}
