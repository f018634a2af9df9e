import type { Toolset } from '../wording/toolsets.js';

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
  /** Only these accounts, and nothing that belongs to the workspace as a whole. */
  accounts?: readonly string[];
  /** It trades and manages paper accounts only, and hooks that have no other target. It still reads all. */
  paperOnly?: true;
  budget?: Budget;
  /** For a workspace that a module keeps to itself, and that has no row. */
  name?: string;
}

/** What one credential may open in a workspace, on top of each account's own limits. */
export interface Budget {
  max_lots_per_order?: number;
  max_entries_per_day?: number;
  /** An entry of more lots waits for a person. With 0, all do. */
  approval_above_lots?: number;
  /** The most that its open and pending trades may lose at their stops. */
  max_risk?: number;
  /** The most that it may have lost in a day (UTC), once every stop is hit. */
  max_daily_loss?: number;
  /** Of those two. It is set whenever one of them is. */
  currency?: string;
}

/** Who did something, as the records keep it. */
export interface Actor {
  kind:
    'api_key' | 'connection' | 'operator_key' | 'wallet' | 'person' | 'visitor' | 'cli' | 'hook' | 'copier' | 'system';
  /** A key's, user's, hook's or copier's id, a visitor's address, the login that ran the CLI, or the part of Fillgate that acted. */
  id: string;
}

/** A hook or a copier trades by itself, and counts on nobody else trading in its name. */
export function isAutomation(kind: Actor['kind']): boolean {
  return kind === 'hook' || kind === 'copier';
}

/** Who is calling. */
export interface Principal extends Actor {
  user: string | null;
  /** The id of a signed-in person's session. */
  session?: string;
  /** Runs the instance itself, and so may manage what all workspaces share, such as hosts. */
  operator: boolean;
  grants: readonly Grant[];
  /** The scopes that it holds apart from any workspace, such as an operator key's. */
  ownScopes?: readonly string[];
  /** Its MCP clients are shown only the tools of these. They are no permission: every call goes by the scopes. */
  toolsets?: readonly Toolset[];
  /** For a connection, whose id is new at each consent: the same whenever this person connects this app. */
  lastingId?: string;
  /** The wallet whose signature made the credential. */
  wallet?: { address: string; network: string };
}

/** Some decisions, such as settling a request by hand, are never a program's or a model's to make. */
export function isPerson(caller: Principal): boolean {
  return caller.kind === 'person' || caller.kind === 'cli';
}

/** The caller's grant on an account or a hook. Without one, it must not learn that the thing exists. */
export function grantOn(caller: Principal, subject: { id: string; workspaceId: string }): Grant | undefined {
  return caller.grants.find(
    ({ workspace, accounts }) => workspace === subject.workspaceId && (accounts?.includes(subject.id) ?? true),
  );
}

/** Whether a grant is limited. Such a credential must not be given a hook's URL, which would trade without those limits. */
export function isBounded({ accounts, budget }: Grant): boolean {
  return accounts !== undefined || budget !== undefined;
}

/** Whether it may open anything on any account that it reaches, and so may also take protection away. */
export function tradesFreely(grant: Grant | undefined): boolean {
  return grant !== undefined && grant.scopes.includes('trade') && !isBounded(grant);
}

export function isPaperOnly(caller: Principal, workspace: string): boolean {
  return caller.grants.some((grant) => grant.workspace === workspace && grant.paperOnly);
}

export const isAdminScope = (scope: string) => scope.startsWith('admin:');
export const isWorkspaceScope = (scope: string): scope is Scope => SCOPES.some((known) => known === scope);

/** Whether the caller has the scope anywhere. A person has what their role and standing allow. */
export function holds(caller: Principal, scope: string): boolean {
  if (caller.ownScopes?.includes(scope)) return true;
  if (isWorkspaceScope(scope)) return caller.grants.some((grant) => grant.scopes.includes(scope));
  if (isAdminScope(scope)) return caller.operator;
  return isPerson(caller) && caller.grants.some(({ role }) => role !== 'member');
}

/** A credential's stored scopes in a workspace, as its holder's role allows them now. */
export function cutToRole(given: readonly string[], role: WorkspaceRole): { scopes: Scope[]; ownScopes: string[] } {
  return {
    scopes: ROLE_SCOPES[role].filter((scope) => given.includes(scope)),
    ownScopes: role === 'member' ? [] : given.filter((scope) => !isWorkspaceScope(scope)),
  };
}
