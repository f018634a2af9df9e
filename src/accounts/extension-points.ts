/** What `accounts` asks of the modules that import it. */
import type { EntityManager } from 'typeorm';
import { extensionPoint } from '../platform/extensions.js';
import type { Actor } from '../platform/principal.js';
import type { Account } from './account.entity.js';
import type { StoppedView } from './accounts.dto.js';

/** The account's lanes that hold a position or an order. Their exits have to wait while its terminal is stopped. */
export const ListsOpenLanes =
  extensionPoint<(account: Account) => Promise<StoppedView['stays_open']>>('ListsOpenLanes');

/** Whether a trigger waits to close, cancel or change something on the account. It cannot while the terminal is stopped. */
export const HasWaitingExits = extensionPoint<(account: string) => Promise<boolean>>('HasWaitingExits');

/** The ids of the account's requests that have no outcome yet. It can be neither moved nor removed while it has any. */
export const ListsUnresolvedRequests =
  extensionPoint<(account: string) => Promise<string[]>>('ListsUnresolvedRequests');

/** Runs inside the transaction that removes an account. */
export const OnAccountRemoval =
  extensionPoint<(manager: EntityManager, actor: Actor, account: Account) => Promise<void>>('OnAccountRemoval');
