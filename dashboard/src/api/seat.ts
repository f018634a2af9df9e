import { createContext, use, useEffect } from 'react';
import { api, type Schemas } from './client';

export type Scope = Schemas['Workspace']['scopes'][number];

/** Who is signed in, and the workspace that they are looking at. */
export interface Seat {
  me: Schemas['Me'];
  workspace: Schemas['Workspace'];
  choose: (workspace: string) => void;
}

export const SeatContext = createContext<Seat | undefined>(undefined);

export function useSeat(): Seat {
  const seat = use(SeatContext);
  if (!seat) throw new Error('This page needs someone to be signed in.');
  return seat;
}

/** Only decides what is offered. The gateway decides what is allowed. */
export function useMay(scope: Scope | undefined): boolean {
  const seat = use(SeatContext);
  return scope === undefined || (seat?.workspace.scopes.includes(scope) ?? false);
}

/** A link can lead into another of the person's workspaces. */
export function useFollowWorkspace(workspace: string | null | undefined): void {
  const { choose } = useSeat();
  useEffect(() => {
    if (workspace) choose(workspace);
  }, [workspace, choose]);
}

export function useWorkspaceQuery() {
  return { params: { query: { workspace: useSeat().workspace.id } } };
}

export function useAccounts() {
  return api.useQuery('get', '/v1/accounts', useWorkspaceQuery());
}

export function useAccountName(): (id: string) => string {
  const { data } = useAccounts();
  return (id) => data?.find((account) => account.id === id)?.name ?? id;
}
