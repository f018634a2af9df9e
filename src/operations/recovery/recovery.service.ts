import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { CopierStore } from '../../copier/copier-store.js';
import { DeliveryStore } from '../../execution/deliveries/delivery-store.js';
import { PulledOrderStore } from '../../orders/pulled/pulled-order-store.js';
import { RestoredRequests } from '../../orders/requests/restored-requests.js';
import type { Actor } from '../../platform/principal.js';
import { TriggerEndings } from '../../triggers/trigger-endings.js';
import { counted } from '../../wording/for-person.js';
import { ForgottenPulls } from './forgotten-pulls.js';
import { JournalImport, type Imported } from './journal-import.js';

export interface Recovered extends Imported {
  heldAccounts: number;
  unknownRequests: number;
  /** The alerts whose deliveries were ended, though they may have had work left. */
  cutOffAlerts: string[];
}

interface Resumed extends Imported {
  resumed: string[];
  stillHeld: string[];
}

/** Makes a restored database safe to trade on, and lets entries out again. */
@Injectable()
export class RecoveryService {
  constructor(
    private readonly accounts: AccountRepository,
    private readonly requests: RestoredRequests,
    private readonly pulledOrders: PulledOrderStore,
    private readonly forgottenPulls: ForgottenPulls,
    private readonly deliveries: DeliveryStore,
    private readonly triggers: TriggerEndings,
    private readonly copiers: CopierStore,
    private readonly journals: JournalImport,
    private readonly audit: AuditService,
  ) {}

  /** Call it only while no gateway runs. */
  async recover(actor: Actor, backupTakenAt: string): Promise<Recovered> {
    const now = Clock.now();
    await this.accounts.holdAllEntries(now);
    await this.requests.markWaitingAsUnknown(now);
    await this.pulledOrders.markRestored();
    const cutOffAlerts = await this.deliveries.restrainAfterRestore(now);
    const cancelledTriggers = await this.triggers.endAfterRestore(now);
    const held = await this.accounts.withEntriesHeld();
    const imported = await this.journals.run(held);
    await this.forgottenPulls.tellOwners(held);
    if (cancelledTriggers > 0) {
      const count = counted(cancelledTriggers, 'trigger');
      imported.warnings.push(`Cancelled ${count} that may have fired since the backup. Each has a notice.`);
    }
    if ((await this.copiers.count()) > 0) {
      imported.warnings.push(
        "Copies that were opened after the backup do not close with their leader. Check each copier's followers, and close those by hand.",
      );
    }

    const unknownRequests = await this.requests.countUnknown();
    const details = { backup_taken_at: backupTakenAt, recovered_requests: imported.recoveredRequests };
    await this.audit.record(actor, { action: 'database.restore', workspace: null, subject: null, details });
    return { ...imported, heldAccounts: held.length, unknownRequests, cutOffAlerts };
  }

  /** The journals are read again first, for a host that the restore could not reach. */
  async resume(actor: Actor, { skipUnreachable }: { skipUnreachable: boolean }): Promise<Resumed> {
    const imported = await this.journals.run(await this.accounts.withEntriesHeld());
    const held = await this.accounts.withEntriesHeld();
    await this.forgottenPulls.tellOwners(held);
    const waits = ({ hostId }: Account) => !skipUnreachable && imported.unreachable.some(({ id }) => id === hostId);
    const resumed = held.filter((account) => !waits(account)).map(({ id }) => id);
    if (resumed.length > 0) {
      const change = {
        action: 'entries.resume',
        workspace: null,
        subject: null,
        details: { count: resumed.length },
      } as const;
      await this.audit.commit(actor, change, (manager) => this.accounts.resumeEntries(manager, resumed));
    }
    return { ...imported, resumed, stillHeld: held.filter(waits).map(({ id }) => id) };
  }
}
