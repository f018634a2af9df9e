import type { Manual } from '../platform/api/endpoint.js';

export const GET_KILL_SWITCH: Manual = {
  name: 'get_kill_switch',
  title: 'Kill switch state',
  description: "Whether the account's kill switch is engaged, and `since` when (UTC seconds).",
  tool: { mark: 'read-only' },
};

export const ENGAGE_KILL_SWITCH: Manual = {
  name: 'engage_kill_switch',
  title: 'Engage the kill switch',
  description:
    'The emergency stop: cancels every pending order, closes every position whoever opened it, and refuses new orders ' +
    'from every source until it is lifted. It keeps closing whatever appears. Safe to repeat. 200 means engaged: ' +
    'read `flat`. After a 503 `account_not_connected` it is engaged too, but nothing is closed yet.',
  tool: { mark: 'destructive' },
};

export const LIFT_KILL_SWITCH: Manual = {
  name: 'lift_kill_switch',
  title: 'Lift the kill switch',
  description:
    'Lets the account take new orders again, from every source. Do it only when the person asks you to. ' +
    'A limit can still bar them: read `entries_barred_by` in get_risk_status.',
  tool: { mark: 'destructive' },
};
