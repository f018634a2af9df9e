import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { noSuch } from '../access/endpoint-dispatcher.js';
import { paperOnlyRefusal } from '../access/refusals.js';
import { lockWorkspace } from '../access/workspace-lock.js';
import { AuditService } from '../audit/audit.service.js';
import type { AuditAction } from '../audit/sentences/actions.js';
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import { ExecutionService } from '../execution/execution.service.js';
import { Database } from '../platform/database/database.js';
import { ApiError } from '../platform/errors.js';
import { isPaperOnly, type Actor, type Principal } from '../platform/principal.js';
import { CopierLookup } from './copier-lookup.js';
import { CopierStore, type CopierWithFollowers } from './copier-store.js';
import type { Copier } from './copier.entity.js';
import { requireFreeTrader, withMaker } from './makers.js';

/** What a change has done, inside its transaction. */
export interface Changed {
  action: AuditAction;
  details?: object;
  /** The copier may now trade what it did not, so the caller becomes one of its makers. */
  widens?: boolean;
  /** Submitted in the transaction, and woken after it. */
  deliveries?: readonly Delivery[];
}

type Change = (held: CopierWithFollowers, manager: EntityManager) => Promise<Changed | undefined>;

/** What every change of a copier has in common: its locks, its entry in the audit log, and telling the workers. */
@Injectable()
export class CopierChanges {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly execution: ExecutionService,
    private readonly lookup: CopierLookup,
    private readonly store: CopierStore,
  ) {}

  /** Names, pairs and cycles span a workspace's copiers, so their changes take turns. */
  inTurn<Result>(workspace: string, work: (manager: EntityManager) => Promise<Result>): Promise<Result> {
    return this.db.transaction(async (manager) => {
      await lockWorkspace(manager, workspace);
      return work(manager);
    });
  }

  /** `change` returns nothing if there was nothing to do. The answer is undefined if the copier is gone afterwards. */
  async apply(caller: Principal, copier: Copier, change: Change): Promise<CopierWithFollowers | undefined> {
    const { id, workspaceId: workspace } = copier;
    const { after, deliveries = [] } = await this.inTurn(workspace, async (manager) => {
      const held = await this.store.lock(manager, id);
      if (!held) throw noSuch('copier');
      // The dispatcher has checked this too, but a follower can have been added since.
      if (isPaperOnly(caller, workspace) && (await this.lookup.reachesMt5(held, manager))) throw paperOnlyRefusal();
      const changed = await change(held, manager);
      if (!changed) return { after: held };
      const { widens, deliveries } = changed;
      if (widens) {
        requireFreeTrader(caller, held, 'let a copier trade more, or otherwise');
        await this.store.update(manager, id, { makers: withMaker(held.makers, caller) });
      }
      await this.record(manager, caller, held, changed);
      return { after: await this.store.lock(manager, id), deliveries };
    });
    this.execution.wake(deliveries);
    this.store.announce(copier);
    return after;
  }

  /** Ends every change, while the copier is still locked. */
  async record(manager: EntityManager, actor: Actor, { id, workspaceId }: Copier, changed: Changed): Promise<void> {
    const { action, details } = changed;
    await this.store.countChange(manager, id);
    await this.audit.record(actor, { action, workspace: workspaceId, subject: id, details }, manager);
  }

  /** For a change that only a copier which has not been deleted takes. */
  async applyToLiving(caller: Principal, copier: Copier, change: Change): Promise<CopierWithFollowers> {
    const after = await this.apply(caller, copier, (held, manager) => {
      if (held.state !== 'ending') return change(held, manager);
      throw new ApiError(
        'wrong_status',
        'The copier has been deleted, and only closes what it copied. Make a new one.',
      );
    });
    if (!after) throw noSuch('copier');
    return after;
  }
}
