import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { AccountRepository, type LimitedAccount } from '../accounts/account-repository.js';
import type { Topic } from '../platform/events.js';

export const LIMITS_SET: Topic<{ account: string }> = { name: 'limits_set' };

/** The accounts that have limits. The feed asks all of its consumers at once, and the guard's then share one query. */
@Injectable()
export class GuardedAccounts {
  private readonly all = new DataLoader<'all', LimitedAccount[]>(
    async (asked) => {
      const found = await this.accounts.withLimits();
      return asked.map(() => found);
    },
    { cache: false },
  );

  constructor(private readonly accounts: AccountRepository) {}

  /** Among `only`, or among all. */
  list(only?: readonly string[]): Promise<LimitedAccount[]> {
    return only ? this.accounts.withLimits(only) : this.all.load('all');
  }
}
