import type { EntityManager } from 'typeorm';
import type { WorkspaceRole } from '../platform/principal.js';

export interface Member {
  user: string;
  email: string;
  role: WorkspaceRole;
}

/** The earliest to join first. */
export function membersOf(manager: EntityManager, workspace: string): Promise<Member[]> {
  return manager.query(
    `SELECT u.id AS user, u.email, m.role FROM memberships m JOIN users u ON u.id = m.user_id
     WHERE m.workspace_id = ? ORDER BY m.created_at`,
    [workspace],
  );
}
