/** The fields of how a follower trades, and how they map to the gateway's. */
import type { ReactNode } from 'react';
import { DEFAULT_TERMS } from '../../../src/copier/terms';
import type { BodyOf, Schemas } from '../api/client';
import { aboveZero } from '../hooks/move-fields';
import { optionsOf } from '../hooks/words';
import { bodyFrom, type Field, type Fields, type Typed } from '../ui/fields';
import { type ExampleTerms, SIZING_LABELS } from './sizing';

type Terms = Pick<Schemas['Follower'], 'sizing' | 'reverse' | 'copy_levels' | 'max_lots'>;
type Mode = Terms['sizing']['mode'];

/** Each meaning of the gateway's multiplier has a field of its own, so that "times 2" never becomes 2 lots. */
const AMOUNT_OF = { equity: 'times', balance: 'times', lots: 'times', fixed: 'lots', risk: 'percent' } as const;
type Amount = (typeof AMOUNT_OF)[Mode];

export type TypedTerms = Partial<Omit<Terms, 'sizing'>> & { size?: { mode: Mode } & Partial<Record<Amount, number>> };

export const FIRST_TERMS: Terms = {
  sizing: DEFAULT_TERMS.sizing,
  reverse: DEFAULT_TERMS.reverse,
  copy_levels: DEFAULT_TERMS.copyLevels,
  max_lots: DEFAULT_TERMS.maxLots,
};

export const COPY_OPEN_FIELD = {
  name: 'copy_open',
  label: 'Also copy what is open now',
  kind: 'switch',
  hint: "The leader's open positions are then copied at once, at the present price. Otherwise only new trades are.",
} as const;

/** `example` stands below the size, and is drawn while the terms can be read. */
export function termFields(example: (terms: ExampleTerms, typed: Typed) => ReactNode): Fields<TypedTerms> {
  const note = (typed: Typed) => {
    const { body, problems } = bodyFrom(fields, typed);
    const { sizing, reverse, max_lots: maxLots } = termsBody(body);
    return sizing && maxLots && Object.keys(problems).length === 0
      ? example({ sizing, reverse, maxLots }, typed)
      : undefined;
  };
  const amount = (name: Amount, label: string, hint?: string) =>
    ({
      name: `size.${name}` as const,
      label,
      hint,
      kind: 'number',
      required: true,
      group: 'size',
      check: aboveZero,
      note,
      when: (typed) => AMOUNT_OF[typed['size.mode'] as Mode] === name,
    }) satisfies Field;
  const fields: Fields<TypedTerms> = [
    { name: 'size.mode', label: 'Size of each copy', required: true, group: 'size', options: optionsOf(SIZING_LABELS) },
    amount('times', 'Multiplier', '0.5 trades half of that size, and 2 twice as much.'),
    amount('lots', 'Lots for each entry'),
    amount('percent', 'Percent at risk on each entry'),
    {
      name: 'max_lots',
      label: 'Largest size, in lots',
      kind: 'number',
      required: true,
      folded: true,
      check: aboveZero,
      hint: 'A larger entry is skipped.',
    },
    { name: 'copy_levels', label: 'Copy stop losses and take profits', kind: 'switch', folded: true },
    {
      name: 'reverse',
      label: 'Trade the other side',
      kind: 'switch',
      folded: true,
      hint: "It sells when the leader buys. The leader's stop loss is its take profit, and the other way round.",
    },
  ];
  return fields;
}

export function typedTerms({ sizing: { mode, multiplier }, ...rest }: Terms): TypedTerms {
  return { ...rest, size: { mode, times: 1, [AMOUNT_OF[mode]]: multiplier } };
}

export function termsBody({ size, reverse, copy_levels, max_lots }: TypedTerms) {
  const sizing = size && { mode: size.mode, multiplier: size[AMOUNT_OF[size.mode]] ?? 0 };
  return { sizing, reverse, copy_levels, max_lots } satisfies BodyOf<'update_follower'>;
}

export const renamedTerms = ({ size }: TypedTerms) => ({
  'sizing.multiplier': `size.${size ? AMOUNT_OF[size.mode] : 'mode'}`,
});
