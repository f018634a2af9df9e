/** Which changes make Fillgate close positions, or place or hold back their stops. Those take the `trade` scope. */
import { isDeepStrictEqual } from 'node:util';
import { hasLossLimit, type Limits, type WindowAction } from '../../trading/limits.js';
import { isChanged } from './limit-faults.js';

type Trades = (after: Limits, before: Limits) => boolean;

const always = () => true;
const never = () => false;
/** A trade made in MT5 that breaks the rule is then closed, or given a stop. */
const actsOnManualTrades = ({ on_manual_breach: action = 'notify' }: Limits) => action !== 'notify';
const flattensOutsideHours = (limits: Limits) => limits.outside_hours === 'flatten';

function addsFlattening(after: { action?: WindowAction }[] = [], before: typeof after = []): boolean {
  return after.some((each) => each.action === 'flatten' && !before.some((old) => isDeepStrictEqual(old, each)));
}

const TRADES: Record<keyof Limits, Trades> = {
  daily_loss: always,
  max_drawdown: always,
  flatten_before_weekend: always,
  default_stop: always,
  // These two hold back what exit plans do.
  min_hold_seconds: always,
  max_requests_per_day: always,
  initial_balance: hasLossLimit,
  started_at: hasLossLimit,
  on_manual_breach: actsOnManualTrades,
  outside_hours: flattensOutsideHours,
  trading_hours: (after) => flattensOutsideHours(after) || actsOnManualTrades(after),
  blackouts: (after, before) => addsFlattening(after.blackouts, before.blackouts) || actsOnManualTrades(after),
  news: (after, before) => addsFlattening(after.news, before.news) || actsOnManualTrades(after),
  symbol_currencies: (after) => addsFlattening(after.news) || actsOnManualTrades(after),
  max_lots_per_order: actsOnManualTrades,
  max_lots_per_symbol: actsOnManualTrades,
  max_total_lots: actsOnManualTrades,
  max_open_positions: actsOnManualTrades,
  allowed_symbols: actsOnManualTrades,
  require_stop: actsOnManualTrades,
  max_risk_per_trade: actsOnManualTrades,
  max_spread_points: actsOnManualTrades,
  max_entries_per_day: actsOnManualTrades,
  max_open_risk: actsOnManualTrades,
  no_opposite_positions: actsOnManualTrades,
  pause_after_losses: actsOnManualTrades,
  profit_target: actsOnManualTrades,
  min_trading_days: never,
  best_day: never,
  copy_in: never,
  copy_out: never,
  from_preset: never,
  // Only a person may move the clock of a rule that is set, and a new rule is judged by itself.
  reset_time: never,
  zone: never,
};

export function tradingRulesChanged(before: Limits, after: Limits): (keyof Limits)[] {
  const names = Object.keys(TRADES) as (keyof Limits)[];
  return names.filter((name) => isChanged(name, before, after) && TRADES[name](after, before));
}
