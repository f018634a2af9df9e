import type { BodyOf } from '../api/client';
import type { Field, Fields, Typed } from '../ui/fields';

type Draft = BodyOf<'build_alert_message'>;
type Rung = NonNullable<Draft['ladder']>[number];
/** A form has no lists, so the ladder's rungs are named. */
export type FormDraft = Omit<Draft, 'ladder'> & { rungs?: Partial<Record<(typeof RUNGS)[number], Rung>> };

const RUNGS = ['1', '2', '3', '4', '5'] as const;
const UNITS = ['pips', 'points', 'price', 'percent'];

const isIndicator = ({ mode }: Typed) => mode === 'indicator';
const does =
  (...actions: string[]) =>
  (typed: Typed) =>
    actions.includes(isIndicator(typed) ? String(typed.action) : 'strategy');
const enters = does('open', 'reverse', 'strategy');
const protects = does('open', 'reverse', 'strategy', 'modify');
const given =
  (name: string, when: (typed: Typed) => boolean, ...values: string[]) =>
  (typed: Typed) =>
    when(typed) && (values.length > 0 ? values.includes(String(typed[name])) : typed[name] !== '');

/** Values are text, since any of them can be a placeholder such as {{plot_0}}. */
const half = <Name extends string>(
  name: Name,
  label: string,
  when: Field['when'],
  options?: string[],
): Field<Name> => ({ name, label, when, options, half: true });

export const BUILDER_FIELDS: Fields<FormDraft> = [
  { ...half('mode', 'Alert of', undefined, ['indicator', 'strategy']), required: true },
  {
    ...half('action', 'Action', isIndicator, [
      'open',
      'close',
      'reverse',
      'modify',
      'cancel',
      'close_all',
      'kill_switch',
    ]),
    required: true,
  },
  half('side', 'Side', does('open', 'reverse', 'close', 'modify', 'cancel'), ['buy', 'sell', 'all']),
  half('symbol', 'Symbol', (typed) => !does('kill_switch')(typed)),
  half('size.kind', 'Size in', enters, ['lots', 'risk_percent', 'risk_amount']),
  half('size.value', 'Size', given('size.kind', enters)),
  half('portion.kind', 'Close', does('close'), ['all', 'percent', 'lots']),
  half('portion.value', 'How much', given('portion.kind', does('close'), 'percent', 'lots')),
  half('sl.unit', 'Stop loss in', protects, UNITS),
  half('sl.value', 'Stop loss', given('sl.unit', protects)),
  half('tp.unit', 'Take profit in', protects, UNITS),
  half('tp.value', 'Take profit', given('tp.unit', protects)),
  ...RUNGS.flatMap((rung, index) => {
    const offered = index === 0 ? enters : given(`rungs.${index}.unit`, enters);
    const used = given(`rungs.${rung}.unit`, offered);
    return [
      half(`rungs.${rung}.unit`, `Partial profit ${rung} in`, offered, UNITS),
      half(`rungs.${rung}.value`, `Partial profit ${rung} at`, used),
      half(`rungs.${rung}.part`, `Partial profit ${rung} closes %`, used),
    ];
  }),
  half('entry.type', 'Pending entry', does('open'), ['limit', 'stop', 'stop_limit']),
  half('entry.at.unit', 'Entry in', given('entry.type', does('open')), ['price', 'offset_pips', 'offset_points']),
  half('entry.at.value', 'Entry at', given('entry.type', does('open'))),
  half('entry.limit', 'Limit price', given('entry.type', does('open'), 'stop_limit')),
  half('entry.expires', 'Expires', given('entry.type', does('open'))),
  half('trailing.kind', 'Trailing stop', protects, ['set', 'clear']),
  half('trailing.value.distance', 'Distance in pips', given('trailing.kind', protects, 'set')),
  half('trailing.value.step', 'Step in pips', given('trailing.kind', protects, 'set')),
  half('trailing.value.start', 'Starts at pips of profit', given('trailing.kind', protects, 'set')),
  half('breakEven.kind', 'Break-even', protects, ['set', 'clear']),
  half('breakEven.value.trigger', 'At pips of profit', given('breakEven.kind', protects, 'set')),
  half('breakEven.value.offset', 'Offset in pips', given('breakEven.kind', protects, 'set')),
  half('tag', 'Tag', undefined),
  half('src', 'Short id of this alert', undefined),
  { ...half('accounts', 'Only these short names', undefined), kind: 'list' },
];

export function draftOf({ rungs, ...draft }: FormDraft): Draft {
  return { ...draft, ladder: rungs && Object.values(rungs) };
}
