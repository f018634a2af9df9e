/** The groups of the Limits page. Each is a form that is saved by itself. */
import {
  COUNT_FIELDS,
  DAILY_OPTIONS,
  DRAWDOWN_OPTIONS,
  MONEY_LABELS,
  MONEY_RULES,
  type MoneyRule,
  SPREAD_FIELD,
  STOP_FIELD,
} from '../account/limit-fields';
import type { Schemas } from '../api/client';
import type { Field, Typed } from '../ui/fields';

type Limits = Schemas['Limits'];

export interface LimitGroup {
  title: string;
  hint: string;
  fields: Field[];
}

const CLOSES =
  'Reaching it closes every position and turns the kill switch on, at once if it is reached already. ' +
  'Under it, each entry needs a stop loss.';

/** The limits as the forms hold them: a rule about money also says which unit is chosen. */
export function withUnits(limits: Limits): object {
  const rules = MONEY_RULES.map((name): [string, object] => {
    const rule = limits[name];
    return [name, { ...rule, unit: rule && (rule.percent === undefined ? 'amount' : 'percent') }];
  });
  return { ...limits, ...Object.fromEntries(rules) };
}

/** Each unit has a number of its own, so that 4 percent never becomes 4 dollars by a change of the unit. */
function moneyRule(
  rule: MoneyRule,
  label: string,
  currency: string,
  percentOf: string,
  options: Field[] = [],
): Field[] {
  const unitIn = (typed: Typed) => typed[`${rule}.unit`];
  const size = (unit: string, sign: string, hint?: string): Field => ({
    name: `${rule}.${unit}`,
    label: `${MONEY_LABELS[rule]}, ${sign}`,
    hint,
    kind: 'number',
    required: true,
    half: true,
    group: rule,
    when: (typed) => unitIn(typed) === unit,
  });
  const units = [
    { value: 'off', label: 'Off' },
    { value: 'percent', label: 'Percent' },
    { value: 'amount', label: 'Amount' },
  ];
  return [
    { name: `${rule}.unit`, label, options: units, required: true, half: true, group: rule },
    size('percent', '%', `Of ${percentOf}.`),
    size('amount', currency),
    ...options.map((field) => ({ ...field, when: (typed: Typed) => unitIn(typed) !== 'off' })),
  ];
}

function zonesWith(chosen = 'UTC'): Field['options'] {
  const zones = new Set(['UTC', chosen, ...Intl.supportedValuesOf('timeZone')]);
  return [...zones].map((zone) => ({ value: zone, label: zone.replaceAll('_', ' ') }));
}

export function limitGroups(account: string, currency: string, { zone }: Limits): LimitGroup[] {
  const ofFunds = 'balance or equity, whichever is lower';
  const groups: LimitGroup[] = [
    {
      title: 'Daily loss',
      hint: CLOSES,
      fields: moneyRule('daily_loss', 'Daily loss limit', currency, "the day's opening", DAILY_OPTIONS),
    },
    {
      title: 'Drawdown',
      hint: CLOSES,
      fields: moneyRule('max_drawdown', 'Drawdown limit', currency, 'the starting balance', DRAWDOWN_OPTIONS),
    },
    {
      title: 'Risk per trade',
      hint: 'The most that one trade may lose at its stop. An entry without a stop loss is then refused.',
      fields: moneyRule('max_risk_per_trade', 'Limit on risk', currency, ofFunds),
    },
    {
      title: 'Stop losses',
      hint: 'An entry that comes without a stop loss gets the default stop.',
      fields: [...moneyRule('default_stop', 'Default stop', currency, ofFunds), STOP_FIELD],
    },
    { title: 'Size', hint: 'Empty means no limit. Pending orders count too.', fields: COUNT_FIELDS },
    {
      title: 'Symbols',
      hint: 'Empty allows every symbol, at any spread.',
      fields: [
        { name: 'allowed_symbols', label: 'Only these symbols', kind: 'symbols', accounts: [account] },
        { ...SPREAD_FIELD, label: 'Widest spread, in points', half: false },
      ],
    },
    {
      title: 'Day and weekend',
      hint: 'Times are on the 24-hour clock. Trading hours are in this zone too.',
      fields: [
        { name: 'zone', label: 'Time zone', options: zonesWith(zone), required: true },
        { name: 'reset_time', label: 'A day begins at', hint: 'If empty, 00:00.', half: true },
        { name: 'flatten_before_weekend', label: 'Close all on Friday at', hint: 'Such as 20:30.', half: true },
      ],
    },
  ];
  return groups.map((group) => ({ ...group, fields: group.fields.map((field) => ({ ...field, empty: null })) }));
}
