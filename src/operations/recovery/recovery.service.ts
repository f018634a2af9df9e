import { Injectable } from '@nestjs/common';
import { In, IsNull, Not } from 'typeorm';
import { Account } from '../../accounts/account.entity.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { afterRestore } from '../../execution/deliveries/after-restore.js';
import { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { Database } from '../../platform/database/database.js';
import type { Actor } from '../../platform/principal.js';
import { JournalImport, type Imported } from './journal-import.js';

const PAGE_SIZE = 500;

export interface Recovered extends Imported {
  heldAccounts: number;
  unknownRequests: number;
  /** The alerts whose deliveries were ended, though they may have had work left. */
  cutOffAlerts: string[];
}

export interface Resumed extends Imported {
  resumed: string[];
  stillHeld: string[];
}

/** Makes a restored database safe to trade on, and lets entries out again. */
@Injectable()
export class RecoveryService {
  constructor(
    private readonly db: Database,
    private readonly journals: JournalImport,
    private readonly audit: AuditService,
  ) {}

  /** Only while no gateway runs. */
  async recover(actor: Actor, backupTakenAt: string): Promise<Recovered> {
    const now = Clock.now();
    await this.db.query('UPDATE accounts SET held_since = ?, tally = NULL', [now]);
    // No transition leads from queued to unknown, since only a restore can make a queued request one that was sent.
    await this.db.query(
      `UPDATE trade_requests SET stage = 'unknown', follow_at = ?, handed_at = COALESCE(handed_at, created_at)
       WHERE stage IN ('awaiting', 'queued', 'sending')`,
      [now],
    );
    const cutOffAlerts = await this.restrainDeliveries(now);
    const held = await this.heldAccounts();
    const imported = await this.journals.run(held);

    const [unknown] = await this.db.query<{ count: string }>(
      "SELECT COUNT(*) AS count FROM trade_requests WHERE stage = 'unknown'",
    );
    const details = { backup_taken_at: backupTakenAt, recovered_requests: imported.recoveredRequests };
    await this.audit.record(actor, { action: 'database.restore', workspace: null, subject: null, details });
    return { ...imported, heldAccounts: held.length, unknownRequests: Number(unknown?.count), cutOffAlerts };
  }

  /** The journals are read again first, for a host that the restore could not reach. */
  async resume(actor: Actor, { skipUnreachable }: { skipUnreachable: boolean }): Promise<Resumed> {
    const imported = await this.journals.run(await this.heldAccounts());
    const held = await this.heldAccounts();
    const waits = ({ hostId }: Account) => !skipUnreachable && imported.unreachable.some(({ id }) => id === hostId);
    const resumed = held.filter((account) => !waits(account)).map(({ id }) => id);
    if (resumed.length > 0) {
      const change = { action: 'entries.resume', workspace: null, subject: null, details: { count: resumed.length } };
      await this.audit.commit(actor, change, (manager) =>
        manager.update(Account, { id: In(resumed) }, { heldSince: null }),
      );
    }
    return { ...imported, resumed, stillHeld: held.filter(waits).map(({ id }) => id) };
  }

  private heldAccounts(): Promise<Account[]> {
    return this.db.repository(Account).find({ where: { heldSince: Not(IsNull()) }, order: { id: 'ASC' } });
  }

  private async restrainDeliveries(now: Date): Promise<string[]> {
    const table = this.db.table(Delivery);
    const cutOff = new Set<string>();
    for (let after: string | undefined = ''; after !== undefined;) {
      const page: Delivery[] = await table.select(
        `FORCE INDEX (deliveries_due) WHERE due_at IS NOT NULL AND id > ? ORDER BY id LIMIT ${PAGE_SIZE}`,
        [after],
      );
      for (const delivery of page.map((unfinished) => afterRestore(unfinished, now))) {
        await table.update(delivery, 'id = ?', [delivery.id]);
        if (delivery.dueAt === null) cutOff.add(delivery.alertId);
      }
      after = page[PAGE_SIZE - 1]?.id;
    }
    return [...cutOff];
  }
}
