import { createContext, use, useEffect } from 'react';
import { api, type Schemas } from './client';

export type Scope = Schemas['Workspace']['scopes'][number];

/** Who is signed in, and the workspace that they are looking at. */
export interface Session {
  me: Schemas['Me'];
  workspace: Schemas['Workspace'];
  choose: (workspace: string) => void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('This page needs someone to be signed in.');
  return session;
}

/** Only decides what is offered. The gateway decides what is allowed. */
export function useMay(scope: Scope | undefined): boolean {
  const session = use(SessionContext);
  return scope === undefined || (session?.workspace.scopes.includes(scope) ?? false);
}

/** A link can lead into another of the person's workspaces. */
export function useFollowWorkspace(workspace: string | null | undefined): void {
  const { choose } = useSession();
  useEffect(() => {
    if (workspace) choose(workspace);
  }, [workspace, choose]);
}

export function useWorkspaceQuery() {
  return { params: { query: { workspace: useSession().workspace.id } } };
}

export function useAccounts() {
  return api.useQuery('get', '/v1/accounts', useWorkspaceQuery());
}

export function useAccountName(): (id: string) => string {
  const { data } = useAccounts();
  return (id) => data?.find((account) => account.id === id)?.name ?? (data ? 'A removed account' : '…');
}
