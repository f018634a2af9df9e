/** The API's words that appear in messages, and what a person calls them. */
export const TERMS: Readonly<Record<string, string>> = {
  // An order
  sl: 'stop loss',
  tp: 'take profit',
  sl_pips: 'stop loss in pips',
  sl_points: 'stop loss in points',
  tp_pips: 'take profit in pips',
  stoplimit: 'limit price',
  type_time: 'lifetime',
  type_filling: 'fill policy',
  risk_percent: 'risk in percent',
  risk_amount: 'risk in money',
  buy_limit: 'buy limit',
  sell_limit: 'sell limit',
  buy_stop: 'buy stop',
  sell_stop: 'sell stop',
  buy_stop_limit: 'buy stop limit',
  sell_stop_limit: 'sell stop limit',
  stop_limit: 'stop limit',
  specified_day: 'until a day',

  // A symbol
  volume_min: 'smallest size',
  volume_max: 'largest size',
  volume_step: 'lot step',
  tick_size: 'tick size',
  stops_level: 'least stop distance',
  freeze_level: 'freeze distance',

  // Limits
  max_lots_per_order: 'lots per order',
  max_lots_per_symbol: 'lots per symbol',
  max_total_lots: 'total lots',
  max_open_positions: 'open positions',
  allowed_symbols: 'allowed symbols',
  require_stop: 'required stop loss',
  default_stop: 'default stop loss',
  max_risk_per_trade: 'risk per trade',
  max_open_risk: 'open risk',
  no_opposite_positions: 'opposite positions',
  min_hold_seconds: 'least holding time',
  max_requests_per_day: 'requests per day',
  max_spread_points: 'spread',
  max_entries_per_day: 'entries per day',
  trading_hours: 'trading hours',
  flatten_before_weekend: 'weekend close',
  daily_loss: 'daily loss',
  max_drawdown: 'drawdown',
  buffer_percent: 'buffer',
  lift_at_reset: 'lifting at the reset',
  on_payout: 'effect of a payout',
  day_end_balance: "day's closing balance",
  profit_target: 'profit target',
  min_trading_days: 'trading days',
  min_profit: 'least profit',
  best_day: 'best day',
  winning_days: 'winning days',
  pause_after_losses: 'pause after losses',
  from_balance: 'starting balance',
  reset_time: 'reset time',
  initial_balance: 'initial balance',
  started_at: 'start of the challenge',
  copy_in: 'copying to the account',
  copy_out: 'copying from the account',
  from_preset: 'preset',
  as_of: 'as of',
  also_accounts: 'other accounts',
  lock_at_initial: 'lock at the initial balance',
  max_risk: 'money at risk',
  max_daily_loss: 'loss per day',
  approval_above_lots: 'approval size',

  // Hooks and alerts
  event_id: 'event id',
  break_even: 'break-even',
  close_at: 'closing time',
  buffer_pips: 'buffer',
  close_all: 'close all',
  shortName: 'short name',
  maxLots: 'largest size',
  lotsPerContract: 'lots per contract',
  maxAgeS: 'age limit',
  maxMove: 'price move limit',
  repeatWindowS: 'repeat window',
  tvIpsOnly: 'TradingView only',

  // Copiers
  copy_levels: 'copying of stops and targets',
  copy_open: 'copying of open positions',
  exclude_symbols: 'excluded symbols',
  max_age_s: 'age limit',
  max_lots: 'largest size',
  max_move: 'price move limit',

  // Triggers
  profit_above: 'profit above',
  profit_below: 'profit below',

  // The trade record
  time_zone: 'time zone',

  // Competitions
  starts_at: 'the start',
  ends_at: 'the end',
  max_entrants: 'number of places',

  // The news calendar
  complete_until: 'complete until',
  date_order: 'order of day and month',

  // States
  not_sent: 'not sent',
  not_executed: 'not executed',
  auth_failed: 'log-in refused',
  server_not_found: 'server not found',
  login_unknown: 'log-in unknown',
};

/** The plain words for a field, or for a path such as `max_drawdown.from_balance`. Undefined if a part is unknown. */
export function termFor(path: string): string | undefined {
  const parts = path.split('.');
  const isTerm = (part: string) => Object.hasOwn(TERMS, part);
  if (!parts.some(isTerm) || !parts.every((part) => isTerm(part) || /^([a-z]+|\d+)$/.test(part))) return undefined;
  const said = parts.flatMap((part) => (isTerm(part) ? TERMS[part] : /^\d/.test(part) ? [] : part)).join(' ');
  return said.replace(/^budget /, "budget's ");
}
