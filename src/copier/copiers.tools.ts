import { toolManual, type Manual } from '../platform/api/endpoint.js';

const toolsets = ['copiers'] as const;

export const LIST_COPIERS = toolManual('list_copiers', 'List copiers', 'read-only', 'With their followers.', toolsets);

export const GET_COPIER: Manual = {
  name: 'get_copier',
  title: 'Get a copier',
  description: 'One copier with its settings and followers.',
};

export const CREATE_COPIER: Manual = {
  name: 'create_copier',
  title: 'Create a copier',
  description: "Copies the leader's new trades to the followers. Pass on any `warnings`.",
  tool: { mark: 'destructive', toolsets, brief: ['followers'] },
};

export const UPDATE_COPIER: Manual = {
  name: 'update_copier',
  title: 'Change a copier',
  description: 'What is left out stays; filters are replaced whole.',
  tool: { mark: 'changes', toolsets },
};

export const PAUSE_COPIER = toolManual('pause_copier', 'Pause a copier', 'changes', 'It only closes.', toolsets);

export const RESUME_COPIER = toolManual(
  'resume_copier',
  'Resume a copier',
  'changes',
  'It copies new trades again.',
  toolsets,
);

export const DELETE_COPIER = toolManual('delete_copier', 'Delete a copier', 'destructive', 'For good.', toolsets);

export const ADD_FOLLOWER = toolManual(
  'add_follower',
  'Add a follower',
  'destructive',
  'It copies new trades.',
  toolsets,
);

export const UPDATE_FOLLOWER: Manual = {
  name: 'update_follower',
  title: 'Change a follower',
  description: 'For new copies. What is left out stays.',
  tool: { mark: 'changes', toolsets, brief: ['sizing'] },
};

export const REMOVE_FOLLOWER = toolManual(
  'remove_follower',
  'Remove a follower',
  'destructive',
  'It opens no more copies.',
  toolsets,
);

export const CONFIRM_FOLLOWER: Manual = {
  name: 'confirm_follower',
  title: 'Confirm a follower',
  description: "A person's word that the follower may copy, in spite of what its `to_confirm` says now.",
};
