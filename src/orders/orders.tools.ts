import type { Manual } from '../platform/api/endpoint.js';

const READ_THE_STATE =
  'Read `state`: `completed` and `executed` are done; `rejected`, `not_sent` and `not_executed` traded nothing; ' +
  '`pending` and `unknown` may still execute, so poll get_request and never resend under a new key.';
const FOLLOW_IT = 'Read `state`, and poll get_request while it is `pending` or `unknown`.';

export const PLACE_ORDER: Manual = {
  name: 'place_order',
  title: 'Place an order',
  description:
    'Sends one real MT5 order, in lots and prices. Prefer open_trade, which sizes by risk and takes distances, ' +
    'ladders and trailing. On a hedging account an opposite order opens a second position: use close_position to ' +
    `close. ${READ_THE_STATE}`,
  tool: { mark: 'destructive', toolsets: ['orders'], standIn: 'open_trade' },
};

export const CHECK_ORDER: Manual = {
  name: 'check_order',
  title: 'Check an order',
  description:
    "MT5's dry run of place_order. Read `result.passed` and `result.margin`. A pass is no promise of a fill.",
  tool: { mark: 'read-only', toolsets: ['orders'] },
};

export const MODIFY_ORDER: Manual = {
  name: 'modify_order',
  title: 'Change a pending order',
  description:
    "Changes a pending order's prices or lifetime; what is left out stays. Its volume and type cannot change. " +
    FOLLOW_IT,
  tool: { mark: 'destructive', toolsets: ['trading', 'orders'] },
};

export const CANCEL_ORDER: Manual = {
  name: 'cancel_order',
  title: 'Cancel a pending order',
  description: `Deletes a pending order. ${FOLLOW_IT}`,
  tool: { mark: 'destructive', toolsets: ['trading', 'orders'] },
};

export const SET_POSITION_LEVELS: Manual = {
  name: 'set_position_levels',
  title: "Set a position's stop and target",
  description:
    "Sets one position's stop loss or take profit, as prices. For break-even, trailing, distances or several " +
    `positions, use manage_positions. ${FOLLOW_IT}`,
  tool: { mark: 'destructive', toolsets: ['orders'], standIn: 'manage_positions' },
};

export const CLOSE_POSITION: Manual = {
  name: 'close_position',
  title: 'Close a position',
  description:
    'Closes one position at the market now: all, `volume` lots or a `percent`. For several, use close_positions. ' +
    FOLLOW_IT,
  tool: { mark: 'destructive', toolsets: ['trading', 'orders'] },
};

export const CLOSE_BY: Manual = {
  name: 'close_by',
  title: 'Close two positions against each other',
  description:
    'On a hedging account, offsets two opposite positions of one symbol, saving a spread. The larger keeps its ' +
    `rest. ${FOLLOW_IT}`,
  tool: { mark: 'destructive', toolsets: ['orders'] },
};

export const CLOSE_POSITIONS: Manual = {
  name: 'close_positions',
  title: 'Close several positions',
  description:
    'Closes now every position that matches `symbol` and `side`; with neither, ALL. New orders stay allowed. ' +
    '`done` says whether all are gone; if not, each request says why. To close later, use create_trigger.',
  tool: { mark: 'destructive', toolsets: ['trading', 'orders'] },
};

export const GET_REQUEST: Manual = {
  name: 'get_request',
  title: 'Look up a trade request',
  description:
    'A trade request (req_...) and how it ended. Poll it while `pending` or `unknown`, which can take five ' +
    'minutes. `settlement` "presumed" means no trace was found: not proof.',
  tool: { mark: 'read-only', toolsets: ['trading', 'orders', 'history', 'hooks'] },
};

export const LIST_REQUESTS: Manual = {
  name: 'list_requests',
  title: 'Recent trade requests',
  description: 'Trade requests from every source, newest first. Shows whether a call whose answer you lost was made.',
  tool: { mark: 'read-only', toolsets: ['orders', 'history'], defaults: { limit: 20 } },
};
