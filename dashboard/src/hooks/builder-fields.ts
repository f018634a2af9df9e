import type { BodyOf } from '../api/client';
import { type Field, type Fields, type Typed, typedFrom } from '../ui/fields';

type Draft = BodyOf<'build_alert_message'>;
type When = Field['when'];
type Rung = NonNullable<Draft['ladder']>[number];
/** A form has no lists, so the ladder's rungs are named. */
type FormDraft = Omit<Draft, 'ladder'> & { rungs?: Partial<Record<(typeof RUNGS)[number], Rung>> };

const RUNGS = ['1', '2', '3', '4', '5'] as const;
const ACTIONS = ['open', 'close', 'reverse', 'modify', 'cancel', 'close_all', 'kill_switch'];
const UNITS = ['pips', 'points', 'price', 'percent'];

const isIndicator = ({ mode }: Typed) => mode === 'indicator';
const actionOf = (typed: Typed) => (isIndicator(typed) ? String(typed.action) : 'strategy');
const does =
  (...actions: string[]) =>
  (typed: Typed) =>
    actions.includes(actionOf(typed));
const enters = does('open', 'reverse', 'strategy');
const protects = does('open', 'reverse', 'strategy', 'modify');
const given =
  (name: string, when: (typed: Typed) => boolean, ...values: string[]) =>
  (typed: Typed) =>
    when(typed) && (values.length > 0 ? values.includes(String(typed[name])) : typed[name] !== '');

const half = <Name extends string>(name: Name, label: string, when: When, options?: string[]): Field<Name> => ({
  name,
  label,
  when,
  options,
  half: true,
});

/** Any value can be a placeholder such as {{plot_0}}. */
const value = <Name extends string>(name: Name, label: string, when: When, kind: Field['kind'] = 'number') => ({
  ...half(name, label, when),
  kind,
  orText: true,
});

/** The value beside a unit. It is read as a price only in that unit: 1.000 points may be a thousand. */
function inUnit<Name extends string>(at: Name, label: string, when: (typed: Typed) => boolean) {
  const isPrice = given(`${at}.unit`, when, 'price');
  return [
    value(`${at}.value` as const, label, isPrice, 'price'),
    value(`${at}.value` as const, label, (typed) => when(typed) && !isPrice(typed)),
  ];
}

const isPending = given('entry.type', does('open'));
const trails = given('trailing.kind', protects, 'set');
const breaksEven = given('breakEven.kind', protects, 'set');

export const BUILDER_FIELDS: Fields<FormDraft> = [
  { ...half('mode', 'Alert of', undefined, ['indicator', 'strategy']), required: true },
  { ...half('action', 'Action', isIndicator, ACTIONS), required: true },
  { ...half('side', 'Side', does('open', 'reverse'), ['buy', 'sell']), required: true },
  { ...half('side', 'Side', does('close', 'modify', 'cancel'), ['all', 'buy', 'sell']), required: true },
  half('symbol', 'Symbol', (typed) => !does('close_all', 'kill_switch')(typed)),
  half('size.kind', 'Size in', enters, ['lots', 'risk_percent', 'risk_amount']),
  value('size.value', 'Size', given('size.kind', enters)),
  half('portion.kind', 'Close', does('close'), ['all', 'percent', 'lots']),
  value('portion.value', 'How much', given('portion.kind', does('close'), 'percent', 'lots')),
  half('sl.unit', 'Stop loss in', protects, UNITS),
  ...inUnit('sl', 'Stop loss', given('sl.unit', protects)),
  half('tp.unit', 'Take profit in', protects, UNITS),
  ...inUnit('tp', 'Take profit', given('tp.unit', protects)),
  ...RUNGS.flatMap((rung, index) => {
    const offered = (typed: Typed) =>
      enters(typed) && RUNGS.slice(0, index).every((earlier) => typed[`rungs.${earlier}.unit`] !== '');
    const used = given(`rungs.${rung}.unit`, offered);
    return [
      half(`rungs.${rung}.unit`, `Partial profit ${rung} in`, offered, UNITS),
      ...inUnit(`rungs.${rung}`, `Partial profit ${rung} at`, used),
      value(`rungs.${rung}.part`, `Partial profit ${rung} closes %`, used),
    ];
  }),
  half('entry.type', 'Pending entry', does('open'), ['limit', 'stop', 'stop_limit']),
  half('entry.at.unit', 'Entry in', isPending, ['price', 'offset_pips', 'offset_points']),
  ...inUnit('entry.at', 'Entry at', isPending),
  value('entry.limit', 'Limit price', given('entry.type', does('open'), 'stop_limit'), 'price'),
  half('entry.expires', 'Expires', isPending),
  half('trailing.kind', 'Trailing stop', protects, ['set', 'clear']),
  value('trailing.value.distance', 'Distance in pips', trails),
  value('trailing.value.step', 'Step in pips', trails),
  value('trailing.value.start', 'Starts at pips of profit', trails),
  half('breakEven.kind', 'Break-even', protects, ['set', 'clear']),
  value('breakEven.value.trigger', 'At pips of profit', breaksEven),
  value('breakEven.value.offset', 'Offset in pips', breaksEven),
  half('tag', 'Tag', (typed) => !does('kill_switch')(typed)),
  half('src', 'Short id of this alert', undefined),
  { ...half('accounts', 'Only these short names', undefined), kind: 'list' },
];

/** The fields that say where an alert acts, rather than what it does. */
const ADDRESS = ['mode', 'action', 'symbol', 'tag', 'src', 'accounts'];

export const firstTyped = (src: string): Typed => ({
  ...typedFrom(BUILDER_FIELDS, { size: { kind: 'lots', value: 0.1 }, src }),
  side: 'buy',
});

/**
 * The same field means something else in another action: an entry's `buy` makes a close skip every sell, and its stop
 * makes a modify move one. So only a change between two kinds of entry keeps what was typed.
 */
export function afterEdit(typed: Typed, change: Typed): Typed {
  const next = { ...typed, ...change };
  if (actionOf(next) === actionOf(typed) || (enters(typed) && enters(next))) return next;
  const address = Object.fromEntries(ADDRESS.map((name) => [name, next[name]]));
  return { ...firstTyped(''), ...address, side: enters(next) ? 'buy' : 'all' };
}

export function draftOf({ rungs, ...draft }: FormDraft): Draft {
  return { ...draft, ladder: rungs && Object.values(rungs) };
}
