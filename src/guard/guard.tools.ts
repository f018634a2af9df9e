import type { Manual } from '../platform/api/endpoint.js';

export const GET_RISK_STATUS: Manual = {
  name: 'get_risk_status',
  title: 'Limits, and what is left',
  description:
    'Read it before sizing a trade: an entry past a limit is refused. A `summary`, the `largest_trade` that fits, what is ' +
    "`left` of each limit and of this credential's budget, `progress` and `news`. With symbol, side and a stop: the most lots. Exits always pass.",
  tool: { mark: 'read-only', toolsets: ['trading', 'orders', 'accounts'], standIn: 'get_overview' },
};

export const SET_LIMITS: Manual = {
  name: 'set_account_limits',
  title: "Set an account's limits",
  description:
    'Replaces all of the limits, so send the present ones along. Only a person can relax or remove one, so you cannot ' +
    'undo this. A limit that can close or manage positions needs the `trade` scope too. Run a preset with `test` first.',
  tool: { mark: 'destructive', toolsets: ['accounts'], brief: ['default_stop', 'max_open_risk', 'min_trading_days'] },
};

export const LIST_PRESETS: Manual = {
  name: 'list_limit_presets',
  title: "Prop firms' rules",
  description: 'Programmes that can be set as limits. Read one in full, and tell the person what is `unverified`.',
  tool: { mark: 'read-only', toolsets: ['accounts'], defaults: { brief: true } },
};
