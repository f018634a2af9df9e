import type { Manual } from '../platform/api/endpoint.js';

const ASK_ONCE = 'Ask once: after a 503 or a 409, read get_account_status.';

export const LIST_ACCOUNTS: Manual = {
  name: 'list_accounts',
  title: 'List accounts',
  description:
    'The accounts you can read, with workspace, login, server and status. `driver` "paper" is simulated. Only a ' +
    '`connected` one can trade.',
  tool: {
    mark: 'read-only',
    toolsets: ['orders', 'history', 'hooks', 'copiers', 'accounts', 'competitions'],
    standIn: 'get_overview',
    defaults: { limit: 100 },
  },
};

export const GET_ACCOUNT: Manual = {
  name: 'get_account',
  title: 'Balance and margin',
  description:
    'Balance, equity, margin, leverage, `margin_mode` and `trade_mode` (`real` is real money). While `connected` ' +
    'is false they are the last known.',
  tool: { mark: 'read-only', toolsets: ['orders', 'accounts'], standIn: 'get_overview' },
};

export const GET_ACCOUNT_STATUS: Manual = {
  name: 'get_account_status',
  title: 'Account status',
  description:
    "The account's record and what its host reports now (`live`). If it cannot trade, `detail` says why and what " +
    'to do.',
  tool: { mark: 'read-only', toolsets: ['accounts'], standIn: 'get_overview' },
};

export const RENAME_ACCOUNT: Manual = {
  name: 'rename_account',
  title: 'Rename an account',
  description: 'Changes its name. Its `id` stays, and so do the short names that alerts use.',
  tool: { mark: 'changes', toolsets: ['accounts'] },
};

export const CONNECT_ACCOUNT_LINK: Manual = {
  name: 'connect_account_link',
  title: 'How to connect an account',
  description:
    'Gives a `url` and a `command` with which the person connects an MT5 account. Never ask for a broker password ' +
    'in the chat.',
  tool: { mark: 'read-only', toolsets: ['accounts'] },
};

export const START_ACCOUNT: Manual = {
  name: 'start_account',
  title: 'Start the terminal',
  description: `Starts the account's terminal. It can trade once \`status\` is \`connected\`. ${ASK_ONCE}`,
  tool: { mark: 'changes', toolsets: ['accounts'] },
};

export const STOP_ACCOUNT: Manual = {
  name: 'stop_account',
  title: 'Stop the terminal',
  description:
    'Stops the terminal: nothing can be sent, closes included, until it is started. Positions, orders and their ' +
    `stops stay at the broker. ${ASK_ONCE}`,
  tool: { mark: 'destructive', toolsets: ['accounts'] },
};

export const RESTART_ACCOUNT: Manual = {
  name: 'restart_account',
  title: 'Restart the terminal',
  description: `Restarts the account's terminal. Positions and orders are not touched. ${ASK_ONCE}`,
  tool: { mark: 'changes', toolsets: ['accounts'] },
};
