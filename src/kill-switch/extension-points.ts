import type { EntityManager } from 'typeorm';
import type { Account } from '../accounts/account.entity.js';
import { extensionPoint } from '../platform/extensions.js';

/** Runs inside the transaction that engages an account's kill switch, which holds the account's lock. */
export const OnKillSwitchEngaged =
  extensionPoint<(manager: EntityManager, account: Account) => Promise<void>>('OnKillSwitchEngaged');
