import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../accounts/account-repository.js';
import { Database } from '../platform/database/database.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { ExitPlan } from './exit-plans/exit-plan.entity.js';
import { StoredOwnership } from './lanes/ownership.entity.js';
import { SymbolMap } from './symbols/symbol-map.entity.js';

@Injectable()
export class OrphanCleanup {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountRepository,
  ) {}

  @Recurring({ name: 'Deleting the lanes, exit plans and symbol maps of removed accounts', everyMs: 600_000 })
  async round(): Promise<void> {
    for (const entity of [StoredOwnership, ExitPlan, SymbolMap])
      await this.accounts.deleteOrphans(this.db.repository<{ accountId: string }>(entity));
  }
}
