import type { EntityManager } from 'typeorm';
import { noSuch } from '../../access/endpoint-dispatcher.js';
import { Hook } from './hook.entity.js';

/** The hook as it is now. Until the transaction ends nobody can change it, and it takes no alert. */
export async function lockHook(manager: EntityManager, id: string): Promise<Hook> {
  return undeleted(await manager.findOne(Hook, { where: { id }, lock: { mode: 'pessimistic_write' } }));
}

export function undeleted(hook: Hook | null): Hook {
  if (!hook || hook.status === 'deleted') throw noSuch('hook');
  return hook;
}
