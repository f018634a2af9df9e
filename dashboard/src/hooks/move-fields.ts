/** The limit on a price move, in the forms of a hook and of a copier. */
import type { PriceMoveLimit } from '../../../src/execution/instructions/price-move';
import type { Field, Fields } from '../ui/fields';
import { optionsOf } from './words';

/** Each unit has a number of its own, so that 5 pips never become 5 percent by a change of the unit. */
export interface TypedMove {
  move?: { unit: 'percent' | 'pips' | 'off'; percent?: number; pips?: number };
}

export const aboveZero = (value: unknown) => (Number(value) > 0 ? undefined : 'Must be above 0.');

const moveIn = (unit: 'percent' | 'pips', label: string) =>
  ({
    name: `move.${unit}` as const,
    label,
    kind: 'number',
    required: true,
    group: 'move',
    check: aboveZero,
    when: (typed) => typed['move.unit'] === unit,
  }) satisfies Field;

export const moveFields = (hint: string): Fields<TypedMove> => [
  {
    name: 'move.unit',
    label: 'Limit on a price move',
    options: optionsOf({ percent: 'In percent', pips: 'In pips', off: 'None' }),
    required: true,
    group: 'move',
    hint,
  },
  moveIn('percent', 'Largest move, %'),
  moveIn('pips', 'Largest move, pips'),
];

export function typedMove(limit: PriceMoveLimit | null): TypedMove {
  return { move: limit ? { unit: limit.unit, [limit.unit]: limit.value } : { unit: 'off' } };
}

/** Undefined if it was not changed. */
export function limitOf(move: TypedMove['move']): PriceMoveLimit | null | undefined {
  return move && (move.unit === 'off' ? null : { unit: move.unit, value: move[move.unit] ?? 0 });
}
