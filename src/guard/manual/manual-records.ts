import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { Database, isDuplicate } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { ManualRecord, type WatchedTrades } from './manual-record.entity.js';
import { listedIn, type Lists } from './seen-trades.js';

/** Setting limits does not wait longer for a terminal that is stuck. */
const BEGIN_TIMEOUT_MS = 1500;

/** Stores what has been judged of each account, so that a restart neither repeats it nor misses what came meanwhile. */
@Injectable()
export class ManualRecords {
  private readonly table: Table<ManualRecord>;

  constructor(
    private readonly db: Database,
    private readonly accounts: AccountsService,
    private readonly accountRepository: AccountRepository,
  ) {
    this.table = db.table(ManualRecord);
  }

  async find(account: string): Promise<ManualRecord | undefined> {
    return (await this.table.select('WHERE account_id = ?', [account]))[0];
  }

  /** For limits that have just been set. If the terminal is away, the watcher begins once it is back. */
  async begin(account: Account): Promise<void> {
    const terminal = this.accounts.terminalOf(account);
    const lists =
      terminal.isConnected && (await terminal.call('survey', {}, BEGIN_TIMEOUT_MS).catch(unlessTerminalFailed));
    if (lists) await this.beginWith(account.id, lists);
  }

  /** What is open now is never judged. Of two that begin at once, the first stands. */
  async beginWith(accountId: string, lists: Lists): Promise<void> {
    const nowMs = Clock.nowMs();
    const watched = { seen: listedIn(lists), seenAtMs: nowMs, remedies: [], entries: { dayStartMs: 0, count: 0 } };
    await this.table.insert({ accountId, turn: nowMs, watched }).catch((error: unknown) => {
      if (!isDuplicate(error)) throw error;
    });
  }

  /** Undefined if another worker has written since `before` was read, or the limits have changed. */
  async replace(before: ManualRecord, watched: WatchedTrades): Promise<ManualRecord | undefined> {
    const { accountId } = before;
    const turn = Math.max(before.turn + 1, Clock.nowMs());
    const isWritten = await this.table.update({ turn, watched }, 'account_id = ? AND turn = ?', [
      accountId,
      before.turn,
    ]);
    return isWritten ? { accountId, turn, watched } : undefined;
  }

  /** In the transaction that changes the limits, so that nothing older is judged by the new ones. */
  async forget(manager: EntityManager, accountId: string): Promise<void> {
    await manager.delete(ManualRecord, { accountId });
  }

  @Recurring({ name: 'Deleting the judged trades of removed accounts', everyMs: 600_000, oncePerCluster: true })
  async deleteOrphans(): Promise<void> {
    await this.accountRepository.deleteOrphans(this.db.repository(ManualRecord));
  }
}
