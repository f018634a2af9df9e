import type { Manual } from '../platform/api/endpoint.js';

const READ_ONLY = { mark: 'read-only' } as const;
const listing = (limit: number) => ({ ...READ_ONLY, defaults: { limit } });
const TIMES =
  "`*_msc` times are on the broker's clock, usually 2 or 3 hours ahead; `*_utc` beside each is the real time.";

export const LIST_POSITIONS: Manual = {
  name: 'list_positions',
  title: 'Open positions',
  description:
    "The open positions, read live. `volume` is in lots, `profit` in the account's currency, and an `sl` or `tp` of " +
    `0 means none. Pass a position's \`ticket\` as \`position\` to close it or set its levels. ${TIMES}`,
  tool: listing(200),
};

export const LIST_PENDING_ORDERS: Manual = {
  name: 'list_pending_orders',
  title: 'Pending orders',
  description:
    'The limit and stop orders that are waiting, read live. Volumes are in lots and `price_open` is the trigger. ' +
    "Pass an order's `ticket` as `order` to modify or cancel it.",
  tool: listing(200),
};

export const LIST_HISTORY_DEALS: Manual = {
  name: 'list_history_deals',
  title: 'Deal history',
  description:
    "Fills and balance operations in a period, oldest first. A deal's net result is profit + commission + swap + " +
    `fee; \`entry\` "in" opens and "out" closes; \`reason\` tells a stop or target. For totals use get_performance. ${TIMES}`,
  tool: listing(100),
};

export const LIST_HISTORY_ORDERS: Manual = {
  name: 'list_history_orders',
  title: 'Order history',
  description: `Orders that ended in a period (filled, cancelled, expired or rejected), oldest first. ${TIMES}`,
  tool: listing(100),
};

export const LIST_SYMBOLS: Manual = {
  name: 'list_symbols',
  title: 'Symbols',
  description:
    "The broker's symbols, with contract size and volume limits in lots. Names differ between brokers (EURUSDm, " +
    'GOLD) and are case-sensitive: find the exact one with `search` before trading it.',
  tool: listing(100),
};

export const LIST_BROKER_SYMBOLS: Manual = {
  name: 'list_broker_symbols',
  title: "The broker's symbol names",
  description:
    "Just the names of the broker's symbols. With `names`, the full specification and default `pip_size` of each " +
    'of those, and as `missing` the ones that the broker lacks.',
  tool: listing(2000),
};

export const GET_SYMBOL: Manual = {
  name: 'get_symbol',
  title: 'Symbol specification',
  description:
    "One symbol's rules. Volumes run from `volume_min` to `volume_max` lots in steps of `volume_step`; prices lie " +
    'on a grid of `tick_size`; stops must be `stops_level` times `point` away from the price.',
  tool: READ_ONLY,
};

export const GET_TICK: Manual = {
  name: 'get_tick',
  title: 'Current price',
  description:
    "A symbol's latest quote. A buy opens at `ask` and closes at `bid`; a sell the other way round. An old " +
    '`time_utc` means that the market is closed.',
  tool: READ_ONLY,
};

export const GET_CANDLES: Manual = {
  name: 'get_candles',
  title: 'Candles',
  description:
    "A symbol's bid prices as open, high, low and close, oldest first. The latest candle is still forming. " +
    'Date a daily one by its `trading_day`, never by `time_utc`.',
  tool: READ_ONLY,
};

export const SIZE_ORDER: Manual = {
  name: 'size_order',
  title: 'Size an order by risk',
  description:
    'Works out the lots that lose a given amount or percentage if the stop is hit, and shows the sum. Use it rather ' +
    "than calculating lots yourself. It trades nothing: pass the answer's `volume` and `sl` to place_order.",
  tool: READ_ONLY,
};

export const LIST_POSITION_DEALS: Manual = {
  name: 'list_position_deals',
  title: "A position's deals",
  description: 'The deals that opened, added to and closed it, oldest first. MT5 books commission only on these.',
};

export const GET_PROFIT: Manual = {
  name: 'get_profit',
  title: 'Profit between two prices',
  description: "What a trade makes or loses if it opens and closes at these prices, in the account's currency.",
};
