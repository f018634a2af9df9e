import type { EntityManager } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { ApiError } from '../platform/errors.js';
import { Account } from './account.entity.js';

/** The account as it is now, which nobody else can change until the transaction ends. */
export async function lockAccount(manager: EntityManager, id: string): Promise<Account> {
  const held = await manager.findOne(Account, { where: { id }, lock: { mode: 'pessimistic_write' } });
  if (held) return held;
  throw new ApiError('no_such_account', 'The account has just been removed.');
}

export function refuseWhileLeased({ leaseUntil }: Account): void {
  if (!leaseUntil || leaseUntil <= Clock.now()) return;
  const until = leaseUntil.toISOString();
  throw new ApiError(
    'account_busy',
    `Another change is under way, until ${until} at most. Wait, then read its status.`,
  );
}
