/** The groups of the Limits page. Each is a form that is saved by itself. */
import type { Schemas } from '../api/client';
import type { Field } from '../ui/fields';
import type { NotTyped } from './fields';

type Limits = Schemas['Limits'];

const CLOSES =
  'Reaching it closes every position and turns the kill switch on, at once if it is reached already. ' +
  'Under it, each entry needs a stop loss.';

export const HINTS = {
  Size: 'Empty means no limit. Pending orders count too.',
  'Risk per trade': 'The most that one trade may lose at its stop. An entry without a stop loss is then refused.',
  'Daily loss': CLOSES,
  Drawdown: CLOSES,
  'Stop losses': 'An entry that comes without a stop loss gets the default stop.',
  Symbols: 'Empty allows every symbol, at any spread.',
  'Day and weekend': 'Times are on the 24-hour clock. Trading hours are in this zone too.',
  'Size and target': 'With an account size, the limits start from the history. Entries stop at the target.',
  'Days and best day': 'These are shown as progress. They bar nothing.',
  'Open risk and pauses': 'Open risk is what all trades together lose at their stops.',
  'Holding, requests and MT5': 'Empty means no limit.',
  Copying: 'Where it is forbidden, a copier opens nothing until a person has confirmed the follower.',
};
export type Group = keyof typeof HINTS;

const GROUP_OF: Record<Exclude<keyof Limits, NotTyped>, Group> = {
  max_lots_per_order: 'Size',
  max_lots_per_symbol: 'Size',
  max_total_lots: 'Size',
  max_open_positions: 'Size',
  max_entries_per_day: 'Size',
  max_risk_per_trade: 'Risk per trade',
  daily_loss: 'Daily loss',
  max_drawdown: 'Drawdown',
  default_stop: 'Stop losses',
  require_stop: 'Stop losses',
  allowed_symbols: 'Symbols',
  max_spread_points: 'Symbols',
  zone: 'Day and weekend',
  reset_time: 'Day and weekend',
  flatten_before_weekend: 'Day and weekend',
  outside_hours: 'Day and weekend',
  initial_balance: 'Size and target',
  started_at: 'Size and target',
  profit_target: 'Size and target',
  min_trading_days: 'Days and best day',
  best_day: 'Days and best day',
  max_open_risk: 'Open risk and pauses',
  no_opposite_positions: 'Open risk and pauses',
  pause_after_losses: 'Open risk and pauses',
  min_hold_seconds: 'Holding, requests and MT5',
  max_requests_per_day: 'Holding, requests and MT5',
  on_manual_breach: 'Holding, requests and MT5',
  copy_in: 'Copying',
  copy_out: 'Copying',
};

const groupOf = (path: string) => (GROUP_OF as Partial<Record<string, Group>>)[path.split('.')[0] ?? ''];

export function fieldsIn(group: Group, all: Field[]): Field[] {
  return all.filter(({ name }) => groupOf(name) === group).map((field) => ({ ...field, empty: null }));
}

export function hasLimitIn(groups: Group[], limits: Limits): boolean {
  return Object.keys(limits).some((rule) => groups.some((group) => group === groupOf(rule)));
}
