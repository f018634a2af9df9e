import type { Manual } from '../platform/api/endpoint.js';

export const GET_AGENT_IDENTITY: Manual = {
  name: 'get_agent_identity',
  title: 'Who am I',
  description:
    'What this credential is and may do: `authKind`, which scopes it holds, and its workspaces, each with ' +
    'any limit to some `accounts` and any `budget`. Call it first: a tool can be listed and still be refused for want of its scope.',
  tool: { mark: 'read-only' },
};

export const LIST_WORKSPACES: Manual = {
  name: 'list_workspaces',
  title: 'List workspaces',
  description: "The credential's workspaces, each with its id, its name, your role and the scopes you have there now.",
  tool: { mark: 'read-only' },
};
