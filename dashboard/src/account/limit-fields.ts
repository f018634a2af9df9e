/** The limits as fields, for an account's own page, for connecting one and for a competition's terms. */
import type { Schemas } from '../api/client';
import { shown, typedFrom, type Field, type Fields, type Typed } from '../ui/fields';

type Limits = Schemas['Limits'];

export const MONEY_RULES = ['daily_loss', 'max_drawdown', 'max_risk_per_trade', 'default_stop'] as const;
export type MoneyRule = (typeof MONEY_RULES)[number];

export const MONEY_LABELS: Record<MoneyRule, string> = {
  daily_loss: 'Daily loss',
  max_drawdown: 'Drawdown',
  max_risk_per_trade: 'Risk per trade',
  default_stop: 'Default stop loses',
};

const number = <Name extends string>(name: Name, label: string, hint?: string): Field<Name> => ({
  name,
  label,
  hint,
  kind: 'number',
  half: true,
});

const BUFFER_HINT = 'Closes this much early, since closing slips.';

/** What a daily loss takes besides its size. */
export const DAILY_OPTIONS: Fields<Limits> = [
  {
    name: 'daily_loss.basis',
    label: "From the day's opening",
    options: [
      { value: 'higher', label: 'Higher of balance and equity' },
      { value: 'balance', label: 'Balance' },
      { value: 'equity', label: 'Equity' },
    ],
    required: true,
  },
  { ...number('daily_loss.buffer_percent', 'Daily buffer, % of limit', BUFFER_HINT), half: false },
  { name: 'daily_loss.lift_at_reset', label: 'Lift the kill switch the next day', kind: 'switch' },
];

/** What a drawdown takes besides its size. */
export const DRAWDOWN_OPTIONS: Fields<Limits> = [
  {
    ...number('max_drawdown.from_balance', 'Starting balance', 'If empty, the balance when this limit was set.'),
    half: false,
  },
  { ...number('max_drawdown.buffer_percent', 'Buffer, % of limit', BUFFER_HINT), half: false },
  { name: 'max_drawdown.trailing', label: 'Trail the highest equity', kind: 'switch' },
];

export const COUNT_FIELDS: Fields<Limits> = [
  number('max_lots_per_order', 'Lots in an order'),
  number('max_lots_per_symbol', 'Lots on a symbol'),
  number('max_total_lots', 'Lots in all'),
  number('max_open_positions', 'Open positions'),
  number('max_entries_per_day', 'Entries a day'),
];

export const SPREAD_FIELD = number('max_spread_points', 'Spread in points');
export const STOP_FIELD: Field<'require_stop'> = { name: 'require_stop', label: 'Require a stop loss', kind: 'switch' };

/** Filling in the percent takes the amount away, and the other way round, since a rule takes only one of them. */
function eitherUnit(rule: MoneyRule, options: Fields<Limits> = []): Fields<Limits> {
  const has = (typed: Typed, unit: string) => Boolean(typed[`${rule}.${unit}`]);
  return [
    {
      ...number(`${rule}.percent`, `${MONEY_LABELS[rule]}, %`),
      when: (typed) => !has(typed, 'amount') || has(typed, 'percent'),
    },
    { ...number(`${rule}.amount`, `${MONEY_LABELS[rule]}, money`), when: (typed) => !has(typed, 'percent') },
    ...options.map((field) => ({ ...field, when: (typed: Typed) => has(typed, 'percent') || has(typed, 'amount') })),
  ];
}

export const LOSS_FIELDS: Fields<Limits> = [
  ...eitherUnit('daily_loss', DAILY_OPTIONS),
  ...eitherUnit('max_drawdown', DRAWDOWN_OPTIONS),
];

export const SIZE_FIELDS: Fields<Limits> = [
  ...COUNT_FIELDS,
  SPREAD_FIELD,
  ...eitherUnit('max_risk_per_trade'),
  ...eitherUnit('default_stop'),
  STOP_FIELD,
];

const FIRST_LIMITS = ['daily_loss.percent', 'max_drawdown.percent', 'max_lots_per_order', 'max_total_lots'];

/** Those that are asked for when an account is connected. */
export const FIRST_LIMIT_FIELDS = [...LOSS_FIELDS, ...SIZE_FIELDS].filter(({ name }) => FIRST_LIMITS.includes(name));

const OTHER_FIELDS: Fields<Limits> = [
  { name: 'allowed_symbols', label: 'Only these symbols', kind: 'list' },
  { name: 'flatten_before_weekend', label: 'Close everything on Friday at' },
  { name: 'reset_time', label: 'A day begins at' },
  { name: 'zone', label: 'Time zone' },
];

/** The limits that are set, each in a few words by its label. */
export function describeLimits(limits: Limits): Record<string, string> {
  const fields: Field[] = [...LOSS_FIELDS, ...SIZE_FIELDS, ...OTHER_FIELDS];
  const typed = typedFrom(fields, limits);
  const textOf = ({ name, options }: Field) => {
    const chosen = options?.find((option) => typeof option === 'object' && option.value === typed[name]);
    return typeof chosen === 'object' ? chosen.label : typed[name] === true ? 'Yes' : String(typed[name]);
  };
  const set = shown(fields, typed).filter(({ name }) => typed[name]);
  return Object.fromEntries(set.map((field) => [field.label, textOf(field)]));
}
