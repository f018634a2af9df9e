import type { Manual } from '../platform/api/endpoint.js';

const DESTRUCTIVE = { mark: 'destructive' } as const;

const READ_THE_STATE =
  "Read the answer's `state`, not its status: `completed` and `executed` are done; `rejected`, `not_sent` and " +
  '`not_executed` traded nothing; `pending` and `unknown` may still execute, so poll get_request and never resend ' +
  'under a new key. If the call fails with no answer, repeat it with the same idempotency_key.';
const AS_PLACE_ORDER = 'It answers with a request, as place_order does: read its `state`.';

export const PLACE_ORDER: Manual = {
  name: 'place_order',
  title: 'Place an order',
  description:
    'Sends a real order: at the market (buy, sell) or pending. `volume` is in lots; `sl` and `tp` are prices. On a ' +
    `hedging account an opposite order opens a second position: to close one, use close_position. ${READ_THE_STATE}`,
  tool: DESTRUCTIVE,
};

export const CHECK_ORDER: Manual = {
  name: 'check_order',
  title: 'Check an order',
  description:
    "MT5's dry run of place_order: volume, stops and margin. It sends nothing to the broker. Read `result.passed`; " +
    "`result.margin` is what the trade needs, in the account's currency. A pass is no promise of a fill.",
  tool: { mark: 'read-only' },
};

export const MODIFY_ORDER: Manual = {
  name: 'modify_order',
  title: 'Change a pending order',
  description:
    "Changes a pending order's prices or lifetime; what you leave out stays. Its volume and type cannot change: " +
    `cancel it and place another. ${AS_PLACE_ORDER}`,
  tool: DESTRUCTIVE,
};

export const CANCEL_ORDER: Manual = {
  name: 'cancel_order',
  title: 'Cancel a pending order',
  description: `Deletes a pending order that has not filled. ${AS_PLACE_ORDER}`,
  tool: DESTRUCTIVE,
};

export const SET_POSITION_LEVELS: Manual = {
  name: 'set_position_levels',
  title: "Set a position's stop and target",
  description: `Sets an open position's stop loss, take profit or both, as prices. One left out stays; 0 removes it. ${AS_PLACE_ORDER}`,
  tool: DESTRUCTIVE,
};

export const CLOSE_POSITION: Manual = {
  name: 'close_position',
  title: 'Close a position',
  description:
    'Closes one position at the market: all of it, or `volume` lots, or a `percent`. For several positions, or one ' +
    `above the symbol's volume_max, use close_positions. ${AS_PLACE_ORDER}`,
  tool: DESTRUCTIVE,
};

export const CLOSE_BY: Manual = {
  name: 'close_by',
  title: 'Close two positions against each other',
  description:
    'On a hedging account, offsets a position against an opposite one on the same symbol, which saves one spread. ' +
    `The larger keeps its rest. ${AS_PLACE_ORDER}`,
  tool: DESTRUCTIVE,
};

export const CLOSE_POSITIONS: Manual = {
  name: 'close_positions',
  title: 'Close several positions',
  description:
    'Closes every position that matches `symbol` and `side`; with neither, ALL positions on the account. Unlike the ' +
    'kill switch, it tries each once and new orders stay allowed. `done` says whether all are gone; if not, each ' +
    "request's `state` and `message` say why. Repeating it with the same key closes nothing opened since.",
  tool: DESTRUCTIVE,
};

export const GET_REQUEST: Manual = {
  name: 'get_request',
  title: 'Look up a trade request',
  description:
    'A trade request and how it ended. Poll it every second or two while it is `pending` or `unknown`; an unknown ' +
    'one can take five minutes. `settlement` "presumed" means that no trace was found, which is not proof.',
  tool: { mark: 'read-only' },
};

export const LIST_REQUESTS: Manual = {
  name: 'list_requests',
  title: 'Recent trade requests',
  description:
    "The account's trade requests from every source, the newest first. Use it to see whether a call whose answer you " +
    "lost was made. Pass the answer's `next` as `before` for the next page.",
  tool: { mark: 'read-only', defaults: { limit: 20 } },
};
