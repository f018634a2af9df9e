/** The fields with which a competition is created and edited. */
import { LOSS_RULES } from '../../../src/trading/limits';
import { LOSS_FIELDS, SIZE_FIELDS } from '../account/limit-fields';
import type { BodyOf, Schemas } from '../api/client';
import { nestedIn, type Field, type Fields } from '../ui/fields';
import { localTime } from '../ui/format';

type Competition = Schemas['Competition'];

export const RANKINGS: Record<Competition['ranking'], string> = {
  return: 'Return',
  return_over_drawdown: 'Return over drawdown',
};

/** What an operator can change after it is published too. */
export const BASIC_FIELDS: Fields<BodyOf<'admin_edit_competition'>> = [
  { name: 'title', label: 'Title', required: true },
  { name: 'description', label: 'Description', kind: 'lines', empty: '' },
  { name: 'starts_at', label: 'Starts', kind: 'datetime-local', required: true },
  { name: 'ends_at', label: 'Ends', kind: 'datetime-local', required: true },
  { name: 'max_entrants', label: 'Most entrants', kind: 'number', required: true },
];

/** `followed` is the account that it follows now, which may be gone or in another workspace. */
export function draftFields(
  accounts: Schemas['AccountRecord'][] = [],
  followed?: string | null,
): Fields<BodyOf<'edit_competition'>> {
  const sources = accounts.map(({ id, name }) => ({ value: id, label: name }));
  if (followed && !accounts.some(({ id }) => id === followed))
    sources.push({ value: followed, label: 'An account outside this workspace' });
  return [
    ...BASIC_FIELDS,
    { name: 'vetted', label: 'Entrants wait until an operator admits them', kind: 'switch' },
    {
      name: 'ranking',
      label: 'Ranked by',
      options: Object.entries(RANKINGS).map(([value, label]) => ({ value, label })),
      required: true,
    },
    {
      name: 'follows',
      label: 'Prices from',
      section: 'Market',
      options: sources,
      empty: null,
      hint: 'With none, prices walk at random. Entrants see its quotes, and nothing else of it.',
    },
    {
      name: 'symbols',
      label: 'Symbols',
      kind: 'symbols',
      required: true,
      accounts: ({ follows }) => (typeof follows === 'string' && follows ? [follows] : []),
    },
  ];
}

const RULES: Field[] = [...LOSS_FIELDS, ...SIZE_FIELDS];

export const LIMIT_FIELDS = RULES.map(nestedIn('limits'));

/** What the form sent, with the limits and the parts of a limit that it has no field for. */
export function withUnshown(sent: Competition['limits'] = {}, stored: Competition['limits']): Competition['limits'] {
  const isAsked = (path: string) => RULES.some(({ name }) => name === path || name.startsWith(`${path}.`));
  const unasked = (values: object, prefix = '') =>
    Object.fromEntries(Object.entries(values).filter(([name]) => !isAsked(prefix + name)));
  const losses = LOSS_RULES.filter((rule) => sent[rule]).map((rule) => [
    rule,
    { ...unasked(stored[rule] ?? {}, `${rule}.`), ...sent[rule] },
  ]);
  return { ...unasked(stored), ...sent, ...(Object.fromEntries(losses) as Competition['limits']) };
}

export function asTyped(competition: Competition): object {
  return { ...competition, starts_at: localTime(competition.starts_at), ends_at: localTime(competition.ends_at) };
}

export function slugFor(title: string): string {
  const words = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return (words ?? []).join('-').slice(0, 60).replace(/-$/, '');
}
