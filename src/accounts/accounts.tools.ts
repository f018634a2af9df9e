import type { Manual } from '../platform/api/endpoint.js';

const ASK_ONCE =
  'Ask once. After a 503 the outcome is unknown and the account stays busy until its lease runs out: read ' +
  'get_account_status rather than asking again. A 409 means that another change is still under way.';

export const LIST_ACCOUNTS: Manual = {
  name: 'list_accounts',
  title: 'List accounts',
  description:
    "The MT5 accounts you can read: id, workspace, name, login, server, status and the host's location. Other tools " +
    'take the `id` as `account`. `driver` "paper" is a simulated account. Only a `connected` one can trade.',
  tool: { mark: 'read-only', defaults: { limit: 100 } },
};

export const GET_ACCOUNT: Manual = {
  name: 'get_account',
  title: 'Balance and margin',
  description:
    "Balance, equity and margin in the account's `currency`, with its leverage, `margin_mode` (hedging or netting) " +
    'and `trade_mode` (`real` is real money). While `connected` is false the figures are the last known ones.',
  tool: { mark: 'read-only' },
};

export const GET_ACCOUNT_STATUS: Manual = {
  name: 'get_account_status',
  title: 'Account status',
  description:
    "The account's record and, as `live`, what its terminal host reports now (null when it cannot be reached). " +
    'When the account cannot trade, `detail` says why and what to do.',
  tool: { mark: 'read-only' },
};

export const RENAME_ACCOUNT: Manual = {
  name: 'rename_account',
  title: 'Rename an account',
  description: 'Changes the name that people see. Its `id` stays, and so do the short names that alerts use for it.',
  tool: { mark: 'changes' },
};

export const CONNECT_ACCOUNT_LINK: Manual = {
  name: 'connect_account_link',
  title: 'How to connect an account',
  description:
    "Gives the `url` of the dashboard's connect dialog, filled in, and a `command` that does the same. The person types " +
    'the password there. Never ask for a broker password in the chat.',
  tool: { mark: 'read-only' },
};

export const START_ACCOUNT: Manual = {
  name: 'start_account',
  title: 'Start the terminal',
  description: `Starts the account's terminal. It can trade once \`status\` is \`connected\`. ${ASK_ONCE}`,
  tool: { mark: 'changes' },
};

export const STOP_ACCOUNT: Manual = {
  name: 'stop_account',
  title: 'Stop the terminal',
  description:
    "Stops the account's terminal: nothing can be sent, closes included, until it is started. Positions, pending " +
    `orders and their stops stay at the broker; to close them, engage the kill switch first. ${ASK_ONCE}`,
  tool: { mark: 'destructive' },
};

export const RESTART_ACCOUNT: Manual = {
  name: 'restart_account',
  title: 'Restart the terminal',
  description: `Restarts the account's terminal. Positions and orders are not touched. ${ASK_ONCE}`,
  tool: { mark: 'changes' },
};
