import type { Topic } from '../platform/events.js';

/** An account was added, started, stopped, moved or removed. */
export const ACCOUNT_CHANGED: Topic<null> = { name: 'account_changed' };

/** A host was paired, changed or removed. */
export const HOSTS_CHANGED: Topic<null> = { name: 'hosts_changed' };
