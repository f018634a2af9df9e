import type { Manual } from '../platform/api/endpoint.js';

export const LIST_NOTICES: Manual = {
  name: 'list_notices',
  title: 'What happened',
  description:
    "What happened since a time, such as overnight, newest first. `trading` has each account's fills, stops and " +
    'targets hit, with their results and `net`. `items` has fired triggers, refusals, limits and outages.',
  tool: {
    mark: 'read-only',
    toolsets: ['trading', 'history', 'hooks', 'copiers'],
    defaults: { since: '24h', limit: 30 },
  },
};

export const GET_OVERVIEW: Manual = {
  name: 'get_overview',
  title: 'Overview',
  description:
    'Call this first. The time now, what needs `attention`, and for each account its name, equity, `day` result, ' +
    'positions with their exit plans, pending orders, waiting triggers, and the `room` left to its limits and your budget. ' +
    '`open_risk` counts from the price now to the stops, so it includes open profit.',
  tool: { mark: 'read-only', toolsets: ['trading', 'orders', 'history', 'accounts'], view: 'overview' },
};
