import type { EntityManager } from 'typeorm';
import { Workspace } from './access.entities.js';

/** Makes changes take turns whose rule spans several rows of a workspace. It is held until the transaction ends. */
export async function lockWorkspace(manager: EntityManager, id: string): Promise<void> {
  await manager.findOne(Workspace, { where: { id }, lock: { mode: 'pessimistic_write' } });
}
