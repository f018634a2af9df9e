import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../accounts/account-repository.js';
import { Database } from '../platform/database/database.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { AccountLease } from './account-lease.entity.js';
import { DealCursor } from './deal-cursor.entity.js';

/** A worker deletes an account's rows when it stops following it. These are left by one that died first. */
@Injectable()
export class FeedOrphans {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountRepository,
  ) {}

  @Recurring({ name: 'Deleting the leases and cursors of removed accounts', everyMs: 600_000 })
  async delete(): Promise<void> {
    await this.accounts.deleteOrphans(this.db.repository(AccountLease));
    await this.accounts.deleteOrphans(this.db.repository(DealCursor));
  }
}
