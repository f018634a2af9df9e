import type { Schemas } from '../api/client';
import { shown, typedFrom, type Field, type Fields, type Typed } from '../ui/fields';

type Limits = Schemas['Limits'];

const number = <Name extends string>(name: Name, label: string, when?: Field['when']): Field<Name> => ({
  name,
  label,
  when,
  kind: 'number',
  half: true,
});
const isSet = (rule: string) => (typed: Typed) => Boolean(typed[`${rule}.percent`]) || Boolean(typed[`${rule}.amount`]);

export const SIZE_FIELDS: Fields<Limits> = [
  number('max_lots_per_order', 'Lots in an order'),
  number('max_lots_per_symbol', 'Lots on a symbol'),
  number('max_total_lots', 'Lots in all'),
  number('max_open_positions', 'Positions and orders'),
  number('max_risk_per_trade.percent', 'Risk per trade, %'),
  number('max_risk_per_trade.amount', 'Risk per trade, money'),
  number('max_spread_points', 'Spread in points'),
  number('max_entries_per_day', 'Entries a day'),
  number('default_stop.percent', 'Default stop loses, %'),
  number('default_stop.amount', 'Default stop loses, money'),
  { name: 'require_stop', label: 'Require a stop loss', kind: 'switch' },
];

export const LOSS_FIELDS: Fields<Limits> = [
  number('daily_loss.percent', 'Daily loss, %'),
  number('daily_loss.amount', 'Daily loss, money'),
  {
    name: 'daily_loss.basis',
    label: "From the day's opening",
    options: ['higher', 'balance', 'equity'],
    required: true,
    half: true,
    when: isSet('daily_loss'),
  },
  number('daily_loss.buffer_percent', 'Daily buffer, % of limit', isSet('daily_loss')),
  {
    name: 'daily_loss.lift_at_reset',
    label: 'Lift the kill switch the next day',
    kind: 'switch',
    when: isSet('daily_loss'),
  },
  number('max_drawdown.percent', 'Drawdown, %'),
  number('max_drawdown.amount', 'Drawdown, money'),
  number('max_drawdown.from_balance', 'Starting balance', isSet('max_drawdown')),
  number('max_drawdown.buffer_percent', 'Buffer, % of limit', isSet('max_drawdown')),
  { name: 'max_drawdown.trailing', label: 'Trail the highest equity', kind: 'switch', when: isSet('max_drawdown') },
];

export const LIMIT_FIELDS: Fields<Limits> = [
  ...LOSS_FIELDS,
  ...SIZE_FIELDS,
  { name: 'allowed_symbols', label: 'Only these symbols', kind: 'list' },
  {
    name: 'flatten_before_weekend',
    label: 'Close everything on Friday at',
    hint: 'Such as 20:30, while the market is still open.',
  },
  { name: 'reset_time', label: 'A day begins at', hint: 'Default: 00:00.', half: true },
  { name: 'zone', label: 'Time zone', hint: 'Such as Europe/Prague. Default: UTC.', half: true },
];

const FIRST_LIMITS = ['daily_loss.percent', 'max_drawdown.percent', 'max_lots_per_order', 'max_total_lots'];

/** Those that are asked for when an account is connected. */
export const FIRST_LIMIT_FIELDS = LIMIT_FIELDS.filter(({ name }) => FIRST_LIMITS.includes(name));

/** The limits that are set, each in a few words by its label. */
export function describeLimits(limits: Limits): Record<string, string> {
  const typed = typedFrom(LIMIT_FIELDS, limits);
  const set = shown(LIMIT_FIELDS, typed).filter(({ name }) => typed[name]);
  return Object.fromEntries(set.map(({ name, label }) => [label, typed[name] === true ? 'yes' : String(typed[name])]));
}
