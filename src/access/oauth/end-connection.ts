import type { EntityManager } from 'typeorm';
import { ConnectionGrant } from '../access.entities.js';
import { OAuthRecord } from './oauth-record.entity.js';

/** Ends its tokens too. The row stays, since trades and the audit log name it. */
export async function endConnection(manager: EntityManager, connectionId: string): Promise<void> {
  await manager.delete(ConnectionGrant, { connectionId });
  await manager.delete(OAuthRecord, { grantId: connectionId });
}

/** After a workspace's grants were taken away: an app with none left must be sent to sign in again, not given tokens. */
export async function endIfEmpty(manager: EntityManager, connectionId: string): Promise<void> {
  if (!(await manager.existsBy(ConnectionGrant, { connectionId }))) await endConnection(manager, connectionId);
}
