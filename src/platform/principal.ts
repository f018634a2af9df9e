export const SCOPES = ['read', 'trade', 'manage'] as const;
export type Scope = (typeof SCOPES)[number];

/** The most powerful first. */
export const WORKSPACE_ROLES = ['owner', 'admin', 'member'] as const;
export type WorkspaceRole = (typeof WORKSPACE_ROLES)[number];

export const ROLE_SCOPES: Record<WorkspaceRole, readonly Scope[]> = { owner: SCOPES, admin: SCOPES, member: ['read'] };

/** What a credential may do in one workspace now: its own scopes, cut down to its holder's role. */
export interface Grant {
  workspace: string;
  role: WorkspaceRole;
  scopes: readonly Scope[];
}

/** Who did something, as the records keep it. */
export interface Actor {
  kind: 'api_key' | 'person' | 'visitor' | 'cli' | 'hook' | 'system';
  /** A key's, user's or hook's id, a visitor's address, the login that ran the CLI, or the part of Fillgate that acted. */
  id: string;
}

/** Who is calling. */
export interface Principal extends Actor {
  user: string | null;
  /** A signed-in person's. */
  session?: string;
  /** Runs the instance itself, and so may manage what all workspaces share, such as hosts. */
  operator: boolean;
  grants: readonly Grant[];
}

/** Some decisions, such as settling a request by hand, are never a program's or a model's to make. */
export function isPerson(caller: Principal): boolean {
  return caller.kind === 'person' || caller.kind === 'cli';
}

/** The caller's grant on an account or a hook. Without one, it must not learn that the thing exists. */
export function grantOn(caller: Principal, subject: { id: string; workspaceId: string }): Grant | undefined {
  return caller.grants.find((grant) => grant.workspace === subject.workspaceId);
}
