/** The fields of a copier's own settings, and how they map to the gateway's. */
import { DEFAULT_RULES, type Origin } from '../../../src/copier/terms';
import { SOURCE_NAMES } from '../../../src/wording/sources';
import { type BodyOf, Refusal, type Schemas } from '../api/client';
import { limitOf, moveFields, typedMove, type TypedMove } from '../hooks/move-fields';
import { optionsOf } from '../hooks/words';
import type { Field, Fields } from '../ui/fields';

type Update = BodyOf<'update_copier'>;

export type TypedRules = Omit<Update, 'max_move'> & TypedMove;

const { dashboard, mcp, hook, trigger, rest, cli } = SOURCE_NAMES;
const ORIGINS: Record<Origin, string> = {
  hand: 'A person in MT5',
  expert: 'An expert advisor',
  dashboard,
  mcp,
  hook,
  trigger,
  rest,
  cli,
};

export const NAME_FIELD = { name: 'name', label: 'Name', required: true } as const;

/** The gateway replaces the filters whole, so they are sent together. */
const filter: Partial<Field> = { group: 'filters', empty: [] };

/** `leader` gives the account whose broker's symbols are offered. */
export const ruleFields = (leader: Field['accounts']): Fields<TypedRules> => [
  {
    ...filter,
    name: 'filters.symbols',
    label: 'Only these symbols',
    section: 'Which trades are copied',
    kind: 'symbols',
    accounts: leader,
    hint: 'Empty copies all.',
  },
  { ...filter, name: 'filters.exclude_symbols', label: 'Never these symbols', kind: 'symbols', accounts: leader },
  {
    name: 'filters.side',
    label: "The leader's side",
    group: 'filters',
    options: optionsOf({ '': 'Buys and sells', buy: 'Only buys', sell: 'Only sells' }),
  },
  {
    ...filter,
    name: 'filters.sources',
    label: 'Only trades opened by',
    kind: 'checks',
    options: optionsOf(ORIGINS),
    hint: 'With none ticked, all are copied.',
  },
  { ...filter, name: 'filters.magics', label: 'Only these magic numbers', kind: 'list', hint: 'Apart by commas.' },
  {
    name: 'max_age_s',
    label: 'Age limit, in seconds',
    section: 'When an entry is too late',
    kind: 'number',
    required: true,
    hint: 'An older entry is not copied. An exit is never too late.',
  },
  ...moveFields("From the leader's fill, either way."),
];

type Rules = Pick<Schemas['Copier'], 'max_age_s' | 'max_move'>;

export const FIRST_RULES: Rules = { max_age_s: DEFAULT_RULES.maxAgeS, max_move: DEFAULT_RULES.maxMove };

export function typedRules({ max_move: move, ...rest }: Rules): object {
  return { ...rest, ...typedMove(move) };
}

export function rulesBody({ name, filters, max_age_s, move }: TypedRules): Update {
  return { name, filters, max_age_s, max_move: limitOf(move) };
}

/** For a call's `catch`. `renamed` has the form's name for each of the gateway's fields that it calls otherwise. */
export function atFormFields(renamed: Record<string, string>) {
  return (error: unknown): never => {
    for (const problem of (error instanceof Refusal && error.details.problems) || []) {
      const field = problem.field.replace(/^followers\.\d+\./, '');
      problem.field = renamed[field] ?? field;
    }
    throw error;
  };
}

export const renamedRules = ({ move }: TypedRules) => ({ 'max_move.value': `move.${move?.unit ?? 'unit'}` });
