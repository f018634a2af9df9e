/** Who may give or take which role. */
import { ApiError } from '../platform/errors.js';
import type { Principal, WorkspaceRole } from '../platform/principal.js';

export const PERSON_IN_WORKSPACE = { on: 'workspace', scope: 'manage', only: 'person' } as const;

export function mayAssign(own: WorkspaceRole | undefined, role: WorkspaceRole): boolean {
  return own === 'owner' || (own === 'admin' && role !== 'owner');
}

export function refuseUnlessMayAssign(caller: Principal, workspace: string, role: WorkspaceRole): void {
  if (mayAssign(caller.grants.find((grant) => grant.workspace === workspace)?.role, role)) return;
  throw new ApiError('owner_required', 'Only an owner can make, change or remove an owner.');
}

export const OPERATOR = { on: 'instance', scope: 'manage', only: 'operator' } as const;
