import { Entity, type EntityManager } from 'typeorm';
import { PrimaryId, TextColumn } from '../database/columns.js';

/** The name of something whose own row, or whose tie to a workspace, can be deleted while logs still hold its id. */
@Entity('former_names')
export class FormerName {
  @PrimaryId() id!: string;
  /** `INSTANCE` for what belongs to no workspace, such as a host. */
  @PrimaryId() workspaceId!: string;
  @TextColumn(254) name!: string;
}

export const INSTANCE = '';

/** Call it in the transaction that deletes the thing. */
export async function keepName(manager: EntityManager, { id, workspaceId, name }: FormerName): Promise<void> {
  await manager.upsert(FormerName, { id, workspaceId, name }, ['id', 'workspaceId']);
}
