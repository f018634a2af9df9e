import type { Manual } from '../platform/api/endpoint.js';

export const GET_KILL_SWITCH: Manual = {
  name: 'get_kill_switch',
  title: 'Kill switch state',
  description: "Whether the account's kill switch is engaged, and `since` when (UTC seconds).",
  tool: { mark: 'read-only', toolsets: ['orders', 'accounts'], standIn: 'get_overview' },
};

export const ENGAGE_KILL_SWITCH: Manual = {
  name: 'engage_kill_switch',
  title: 'Engage the kill switch',
  description:
    'The emergency stop: cancels every order, closes every position, and refuses entries from every source until ' +
    'lifted. Safe to repeat. 200 means engaged: read `flat`. After a 503 `account_not_connected` it is engaged, ' +
    'but nothing is closed yet.',
  tool: { mark: 'destructive', toolsets: ['trading', 'orders', 'history', 'hooks', 'copiers', 'accounts'] },
};

export const LIFT_KILL_SWITCH: Manual = {
  name: 'lift_kill_switch',
  title: 'Lift the kill switch',
  description: 'Lets the account take new orders again, unless a limit bars them. Only when the person asks you to.',
  tool: { mark: 'destructive', toolsets: ['trading', 'orders', 'accounts'] },
};
