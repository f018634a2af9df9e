import type { Manual } from '../platform/api/endpoint.js';

export const GET_AGENT_IDENTITY: Manual = {
  name: 'get_agent_identity',
  title: 'Who am I',
  description:
    'What this credential is and may do: its scopes, and its workspaces with any limit to some `accounts` and any ' +
    '`budget`.',
  tool: { mark: 'read-only', toolsets: ['accounts', 'competitions'] },
};

export const LIST_WORKSPACES: Manual = {
  name: 'list_workspaces',
  title: 'List workspaces',
  description: "The credential's workspaces, each with your role and scopes there.",
  tool: { mark: 'read-only', toolsets: ['hooks', 'copiers', 'accounts'] },
};
