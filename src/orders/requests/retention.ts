import { Inject, Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { AccountsService } from '../../accounts/accounts.service.js';
import { HostsService } from '../../accounts/hosts.service.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { OldRows } from '../../platform/database/old-rows.js';
import { Database } from '../../platform/database/database.js';
import { extensionPoint, Extensions } from '../../platform/extensions.js';
import { firstIdAt } from '../../platform/ids.js';
import { KeyedTasks } from '../../platform/keyed-tasks.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { StoredRequest } from './request.entity.js';
import { auditEntryFor } from './request.views.js';

const DAY_MS = 86_400_000;

/**
 * A close batch is kept as long as any of its requests, and they as long as it. Their keys start `fg:close:<batch>:`.
 */
const HAS_KEPT_REQUEST = `EXISTS (SELECT 1 FROM trade_requests r WHERE r.account_id = close_batches.account_id
  AND r.idempotency_key LIKE 'fg:close:%' AND INSTR(r.idempotency_key, close_batches.id) > 0
  AND (r.settled_at IS NULL OR r.settled_at >= ?))`;
const HAS_KEPT_BATCH = `EXISTS (SELECT 1 FROM close_batches b WHERE trade_requests.idempotency_key LIKE 'fg:close:%'
  AND b.id = CONVERT(SUBSTRING_INDEX(SUBSTRING_INDEX(trade_requests.idempotency_key, ':', 3), ':', -1)
    USING utf8mb4) COLLATE utf8mb4_bin)`;

/** For unfinished work that refers to requests. The method returns those of an account's old ones that it still needs. */
export const KeepsRequests =
  extensionPoint<(account: string, requests: readonly StoredRequest[]) => Promise<StoredRequest[]>>('KeepsRequests');

/**
 * Deletes requests that settled longer ago than RETENTION_DAYS, which frees their keys. Each leaves an entry in the
 * audit log.
 */
@Injectable()
export class Retention {
  private readonly batches: OldRows;
  private readonly requests: OldRows;

  constructor(
    private readonly extensions: Extensions,
    private readonly db: Database,
    private readonly accounts: AccountsService,
    private readonly hosts: HostsService,
    keyedTasks: KeyedTasks,
    @Inject(Config) private readonly config: Config,
    private readonly audit: AuditService,
  ) {
    this.batches = new OldRows('close_batches', db, keyedTasks);
    this.requests = new OldRows('trade_requests', db, keyedTasks);
  }

  @Recurring({ name: 'Deleting old requests', everyMs: 60_000, oncePerCluster: true })
  async purge(): Promise<void> {
    // Wait for the links: a request whose host cannot be told is skipped, and is not looked at again for hours.
    await this.hosts.connect();
    const cutoff = new Date(Clock.nowMs() - this.config.RETENTION_DAYS * DAY_MS);
    // A batch is deleted before its requests. Otherwise a retry of it would find no requests, and close again.
    await this.batches.offer(firstIdAt('swp', cutoff), (ids) =>
      this.db.query(`DELETE FROM close_batches WHERE id IN (?) AND NOT ${HAS_KEPT_REQUEST}`, [ids, cutoff]),
    );

    await this.requests.offer(firstIdAt('req', cutoff), async (ids) => {
      const batch = await this.db
        .table(StoredRequest)
        .select(`WHERE id IN (?) AND settled_at < ? AND follow_at IS NULL AND NOT ${HAS_KEPT_BATCH}`, [ids, cutoff]);
      for (const account of new Set(batch.map((request) => request.accountId))) {
        await this.drop(
          account,
          batch.filter((request) => request.accountId === account),
        );
      }
    });
  }

  private async drop(accountId: string, old: StoredRequest[]): Promise<void> {
    const account = await this.accounts.find(accountId);
    const kept = account ? old.filter(({ repairing }) => repairing) : [];
    for (const { run } of this.extensions.all(KeepsRequests)) kept.push(...(await run(accountId, old)));
    const requests = old.filter((request) => !kept.includes(request));
    if (requests.length === 0) return;
    const ids = requests.map((request) => request.id);
    try {
      // The host forgets first. Otherwise it would answer a new trade under a freed key with the old one's fill.
      if (account) await this.accounts.terminalOf(account).call('forget', { requests: ids });
    } catch (error) {
      if (error instanceof TerminalFailure) return;
      throw error;
    }
    await this.db.transaction(async (manager) => {
      await this.audit.keep(manager, requests.map(auditEntryFor));
      await manager.delete(StoredRequest, { id: In(ids) });
    });
  }
}
