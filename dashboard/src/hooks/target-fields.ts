import { DEFAULT_MAX_LOTS } from '../../../src/execution/instructions/settings';
import { counted } from '../../../src/wording/for-person';
import type { BodyOf, Schemas } from '../api/client';
import type { Field, Fields } from '../ui/fields';
import { optionsOf } from './words';

export type TargetChange = BodyOf<'update_hook_target'>;
type Target = Schemas['HookTarget'];

const optionalNumber = { kind: 'number', half: true, empty: null } as const;

/** `accounts` are those whose broker's symbols are offered. */
export const targetFields = (accounts: Field['accounts']): Fields<TargetChange> => [
  { name: 'enabled', label: 'Enabled', kind: 'switch', hint: 'While it is off it opens nothing, and exits go on.' },
  {
    name: 'settings.size.kind',
    label: 'Size when the alert has none',
    section: 'Size',
    empty: null,
    group: 'size',
    options: optionsOf({ lots: 'In lots', risk_percent: 'In percent at risk', risk_amount: 'In money at risk' }),
    hint: "With none, it trades the symbol's minimum.",
  },
  {
    name: 'settings.size.value',
    label: 'How much',
    kind: 'number',
    required: true,
    group: 'size',
    when: (typed) => typed['settings.size.kind'] !== '',
  },
  { name: 'settings.multiplier', label: 'Multiplier', hint: 'Scales every size.', ...optionalNumber },
  {
    name: 'settings.maxLots',
    label: 'Largest size',
    hint: `In lots. Empty is ${DEFAULT_MAX_LOTS}.`,
    ...optionalNumber,
  },
  { name: 'settings.lotsPerContract', label: 'Lots per contract', hint: 'For a strategy.', ...optionalNumber },
  {
    name: 'settings.symbols',
    label: 'Only these symbols',
    section: 'Orders',
    kind: 'symbols',
    accounts,
    empty: null,
    hint: 'Empty allows all.',
  },
  { name: 'settings.slippage', label: 'Slippage in points', ...optionalNumber },
  { name: 'settings.magic', label: 'Magic number', half: true, empty: null },
  // Outside the settings, null counts as left out.
  { name: 'shortName', label: 'Short name', empty: '', hint: 'What an alert can call this account.' },
];

/** A setting that is left out would be kept, so an emptied size is sent as null. */
export function withSize<Body extends TargetChange>(body: Body): Body {
  const size = body.settings?.size as { kind: unknown } | undefined;
  return size?.kind === null ? { ...body, settings: { ...body.settings, size: null } } : body;
}

/** The symbol's minimum is what no size means too, so the form shows it as none. */
export function asShown(target: Target): Target {
  const { size, ...settings } = target.settings;
  return size?.kind === 'default' ? { ...target, settings } : target;
}

export function describeSettings(target: Target): string {
  const { size, multiplier, maxLots, lotsPerContract, slippage, magic, symbols } = asShown(target).settings;
  const value = size?.value ?? 0;
  const sizes = { lots: counted(value, 'lot'), risk_percent: `${value}% at risk`, risk_amount: `${value} at risk` };
  const parts = [
    size && size.kind !== 'default' && `${sizes[size.kind]} if the alert has no size`,
    multiplier !== undefined && `multiplier ${multiplier}`,
    maxLots !== undefined && `at most ${counted(maxLots, 'lot')}`,
    lotsPerContract !== undefined && `${counted(lotsPerContract, 'lot')} per contract`,
    slippage !== undefined && `slippage of ${counted(slippage, 'point')}`,
    magic !== undefined && `magic number ${magic}`,
    symbols && `only ${symbols.join(', ')}`,
  ];
  return parts.filter(Boolean).join(' · ') || 'as the alert says';
}
