import type { Manual } from '../platform/api/endpoint.js';

export const LIST_POSITIONS: Manual = {
  name: 'list_positions',
  title: 'Open positions',
  description:
    "The open positions, read live, each with its exit `plan`. `profit` is in the account's currency, and an `sl` or `tp` of 0 means none.",
  tool: { mark: 'read-only', toolsets: ['trading', 'orders', 'hooks', 'copiers'], defaults: { limit: 200 } },
};

export const LIST_PENDING_ORDERS: Manual = {
  name: 'list_pending_orders',
  title: 'Pending orders',
  description:
    'The limit and stop orders that are waiting, read live. `price_open` is where each fills. One marked `pulled` is off for news or closed hours and comes back by itself: do not place it again.',
  tool: { mark: 'read-only', toolsets: ['trading', 'orders'], defaults: { limit: 200 } },
};

export const LIST_HISTORY_DEALS: Manual = {
  name: 'list_history_deals',
  title: 'Deal history',
  description:
    "Fills and balance operations, oldest first. A deal's net is profit + commission + swap + fee; `reason` tells " +
    'a stop or target. For totals use get_performance.',
  tool: { mark: 'read-only', toolsets: ['history'], standIn: 'list_notices', defaults: { limit: 100 } },
};

export const LIST_HISTORY_ORDERS: Manual = {
  name: 'list_history_orders',
  title: 'Order history',
  description: 'Orders that ended in a period (filled, cancelled, expired or rejected), oldest first.',
  tool: { mark: 'read-only', toolsets: ['history'], defaults: { limit: 100 } },
};

export const LIST_SYMBOLS: Manual = {
  name: 'list_symbols',
  title: 'Symbols',
  description:
    "The broker's symbols, with contract size and lot limits. Names differ between brokers (EURUSDm, GOLD): find " +
    'one with `search`.',
  tool: { mark: 'read-only', toolsets: ['trading', 'orders', 'hooks'], defaults: { limit: 100 } },
};

export const LIST_BROKER_SYMBOLS: Manual = {
  name: 'list_broker_symbols',
  title: "The broker's symbol names",
  description:
    "Just the names of the broker's symbols. With `names`, the specification and `pip_size` of each, and which " +
    'are `missing`.',
  tool: { mark: 'read-only', toolsets: ['hooks', 'copiers'], standIn: 'list_symbols', defaults: { limit: 2000 } },
};

export const GET_SYMBOL: Manual = {
  name: 'get_symbol',
  title: 'Symbol specification',
  description:
    "A symbol's rules: lots from `volume_min` to `volume_max` by `volume_step`, prices by `tick_size`, stops at " +
    'least `stops_level` times `point` away.',
  tool: { mark: 'read-only', toolsets: ['orders'], standIn: 'list_symbols' },
};

export const GET_TICK: Manual = {
  name: 'get_tick',
  title: 'Current price',
  description:
    'The latest quote. A buy opens at `ask` and closes at `bid`. An old `time_utc` means that the market is ' +
    'closed.',
  tool: { mark: 'read-only', toolsets: ['trading', 'orders'] },
};

export const GET_CANDLES: Manual = {
  name: 'get_candles',
  title: 'Candles',
  description:
    "Bid candles, oldest first; the last is still forming. `figures`, beside `body`, has the timeframe's `atr` " +
    'and the high and low of `previous_day` and `previous_week`: use those, with `limit` 1 if they are all you ' +
    'need. Date a daily candle by `trading_day`.',
  tool: { mark: 'read-only', toolsets: ['trading', 'orders', 'history'] },
};

export const SIZE_ORDER: Manual = {
  name: 'size_order',
  title: 'Size an order by risk',
  description:
    'The lots that lose a given amount or percentage at the stop, for place_order. It trades nothing. open_trade ' +
    'sizes by itself.',
  tool: { mark: 'read-only', toolsets: ['orders'] },
};

export const LIST_POSITION_DEALS: Manual = {
  name: 'list_position_deals',
  title: "A position's deals",
  description: 'The deals that opened, added to and closed it, oldest first. MT5 books commission only on these.',
};

export const GET_FIGURES: Manual = {
  name: 'get_symbol_figures',
  title: "A symbol's ATR and previous ranges",
  description:
    "The timeframe's ATR, and the high, low and close of the previous trading day and week. The symbol may lack the " +
    "broker's suffix. The tool get_candles gives the same as `figures`.",
};

export const GET_PROFIT: Manual = {
  name: 'get_profit',
  title: 'Profit between two prices',
  description: "What a trade makes or loses if it opens and closes at these prices, in the account's currency.",
};
