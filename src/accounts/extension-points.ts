/** What `accounts` asks of the modules that import it. */
import type { EntityManager } from 'typeorm';
import { extensionPoint } from '../platform/extensions.js';
import type { Actor, Principal } from '../platform/principal.js';
import type { Account } from './account.entity.js';
import type { StoppedView } from './accounts.dto.js';
import type { Interruption } from './interruption.js';

/** Lanes that hold a position or an order, and whose exits have to wait while the account's terminal is stopped. */
export const ListsOpenLanes =
  extensionPoint<(account: Account) => Promise<StoppedView['stays_open']>>('ListsOpenLanes');

/** Whether a trigger waits to close, cancel or change something on the account. It cannot while the terminal is stopped. */
export const HasWaitingExits = extensionPoint<(account: string) => Promise<boolean>>('HasWaitingExits');

/** Throws if the caller may not stop, restart or remove the terminal, because other accounts depend on it. */
export const RefusesInterruption =
  extensionPoint<(caller: Principal, account: Account, kind: Interruption['kind']) => Promise<void>>(
    'RefusesInterruption',
  );

/** The ids of the account's requests that have no outcome yet. It can be neither moved nor removed while it has any. */
export const ListsUnresolvedRequests =
  extensionPoint<(account: string) => Promise<string[]>>('ListsUnresolvedRequests');

/** Runs inside the transaction that removes an account. */
export const OnAccountRemoval =
  extensionPoint<(manager: EntityManager, actor: Actor, account: Account) => Promise<void>>('OnAccountRemoval');
