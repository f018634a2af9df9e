import type { Topic } from '../platform/events.js';

/** An account was added, started, stopped, moved or removed. It carries the account's id. */
export const ACCOUNT_CHANGED: Topic<string> = { name: 'account_changed' };

/** A host was paired, changed or removed. */
export const HOSTS_CHANGED: Topic<null> = { name: 'hosts_changed' };
