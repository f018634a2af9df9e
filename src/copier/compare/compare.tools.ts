import type { Manual } from '../../platform/api/endpoint.js';

const toolsets = ['copiers'] as const;

export const COMPARE_COPIER: Manual = {
  name: 'compare_copier',
  title: 'Compare a copier',
  description: "The leader's positions beside each follower's copies, and why they differ.",
  tool: { mark: 'read-only', toolsets, defaults: { limit: 10 } },
};

export const LIST_COPIES: Manual = {
  name: 'list_copies',
  title: 'List copies',
  description: "The leader's trades, newest first, with each copy's delay and slippage, or why it was missed.",
  tool: { mark: 'read-only', toolsets, defaults: { limit: 5, copies: 6 } },
};

export const ALIGN_COPIER: Manual = {
  name: 'align_copier',
  title: 'Bring followers into line',
  description:
    "Previews the orders that open what followers lack, at today's price, close any excess and set levels. " +
    'Show them to the user, and if they agree, call again with `review`. A repeat sends nothing more.',
  tool: { mark: 'destructive', toolsets },
};
