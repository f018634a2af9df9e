/** The fields that the ticket and a whole trade have in common. */
import type { Field, Fields, Typed } from '../ui/fields';
import type { Draft } from './draft';
import { LEVEL_KINDS, type LevelKind, TERM_NAMES } from './levels';

const aboveZero = (value: unknown) => (Number(value) > 0 ? undefined : 'Write a number above 0.');

/** Nothing is chosen at first, so that no trade goes the wrong way by default. */
export const SIDE_TO_CHOOSE = [{ value: '', label: '–' }, 'buy', 'sell'];

/** `unitsOf` gives the units that a level can be in. */
export function ticketFields(
  typed: Typed,
  unitsOf: (level: LevelKind) => Field['options'] = () => ['price', 'pips'],
): Fields<Draft> {
  const choice = { required: true, half: true };
  return [
    {
      name: 'kind',
      label: 'Order type',
      required: true,
      half: typed.kind !== 'market',
      options: [
        { value: 'market', label: 'Market' },
        { value: 'limit', label: 'Limit' },
        { value: 'stop', label: 'Stop' },
      ],
    },
    {
      name: 'price',
      label: 'Price',
      kind: 'price',
      ...choice,
      check: aboveZero,
      when: ({ kind }) => kind !== 'market',
    },
    { name: 'size', label: 'Size', kind: 'number', ...choice, check: aboveZero },
    {
      name: 'unit',
      label: 'Size in',
      ...choice,
      options: [
        'lots',
        { value: 'risk_percent', label: '% at risk' },
        { value: 'risk_amount', label: 'money at risk' },
      ],
    },
    ...LEVEL_KINDS.flatMap((name): Fields<Draft> => {
      const kind = typed[`${name}_unit`] === 'pips' ? 'number' : 'price';
      return [
        { name, label: TERM_NAMES[name], kind, half: true, check: aboveZero },
        { name: `${name}_unit`, label: `${TERM_NAMES[name]} in`, ...choice, options: unitsOf(name) },
      ];
    }),
  ];
}

/** A number means something else in another unit, so a change of unit empties it. */
const NUMBER_OF_UNIT: Record<string, string> = { unit: 'size', sl_unit: 'sl', tp_unit: 'tp' };

export function withChange(typed: Typed, change: Typed): Typed {
  const emptied = Object.keys(change).flatMap((name) => NUMBER_OF_UNIT[name] ?? []);
  return { ...typed, ...change, ...Object.fromEntries(emptied.map((name) => [name, ''])) };
}
