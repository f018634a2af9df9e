/** The few limits that are asked for in one dialog: when an account is connected, and for a competition's terms. */
import type { Schemas } from '../api/client';
import { limitFields, MONEY_LABELS, type MoneyRule } from '../limits/fields';
import type { Field, Fields, Path, Typed } from '../ui/fields';

const ALL = limitFields();

const pick = (...names: Path<Schemas['Limits']>[]) =>
  names.flatMap((name) => ALL.filter((field) => field.name === name));

/** Filling in the percent takes the amount away, and the other way round, since a rule takes only one of them. */
function eitherUnit(rule: MoneyRule, options: Field[] = []): Field[] {
  const has = (typed: Typed, unit: string) => Boolean(typed[`${rule}.${unit}`]);
  const size = (unit: string, sign: string, when: Field['when']): Field => ({
    name: `${rule}.${unit}`,
    label: `${MONEY_LABELS[rule]}, ${sign}`,
    kind: 'number',
    half: true,
    when,
  });
  return [
    size('percent', '%', (typed) => !has(typed, 'amount') || has(typed, 'percent')),
    size('amount', 'money', (typed) => !has(typed, 'percent')),
    ...options.map((field) => ({ ...field, when: (typed: Typed) => has(typed, 'percent') || has(typed, 'amount') })),
  ];
}

export const LOSS_FIELDS = [
  ...eitherUnit('daily_loss', pick('daily_loss.basis', 'daily_loss.buffer_percent', 'daily_loss.lift_at_reset')),
  ...eitherUnit(
    'max_drawdown',
    pick('max_drawdown.from_balance', 'max_drawdown.buffer_percent', 'max_drawdown.trailing'),
  ),
];

export const SIZE_FIELDS = [
  ...pick('max_lots_per_order', 'max_lots_per_symbol', 'max_total_lots', 'max_open_positions', 'max_entries_per_day'),
  ...pick('max_spread_points').map((field) => ({ ...field, label: 'Spread in points', half: true })),
  ...eitherUnit('max_risk_per_trade'),
  ...eitherUnit('default_stop'),
  ...pick('require_stop'),
];

const FIRST_LIMITS = ['daily_loss.percent', 'max_drawdown.percent', 'max_lots_per_order', 'max_total_lots'];

/** Those that are asked for when an account is connected. */
export const FIRST_LIMIT_FIELDS = [...LOSS_FIELDS, ...SIZE_FIELDS].filter(({ name }) =>
  FIRST_LIMITS.includes(name),
) as Fields<Schemas['Limits']>;
