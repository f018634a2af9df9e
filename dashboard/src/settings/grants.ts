/** The fields with which a person bounds a key or an app. */
import type { Schemas } from '../api/client';
import type { Field, Fields, Typed } from '../ui/fields';

type Budget = NonNullable<Schemas['ApiKey']['budget']>;

export const BUDGET_FIELDS: Fields<Budget> = [
  { name: 'max_lots_per_order', label: 'Most lots in an order', kind: 'number', half: true },
  { name: 'max_entries_per_day', label: 'Most entries a day', kind: 'number', half: true },
  {
    name: 'approval_above_lots',
    label: 'Ask me before entries above, in lots',
    kind: 'number',
    hint: '0 asks for every entry. Empty never asks.',
  },
];

const SCOPE_LABELS: Record<string, string | undefined> = {
  read: 'read: see accounts and history',
  trade: 'trade: open and close positions',
  manage: 'manage: set up accounts and hooks',
  register: 'register: join competitions',
  create: 'create: organise competitions',
};

/** `prefix` is where in the body the grant lies. */
export function grantFields(scopes: string[], accounts: Schemas['AccountRecord'][], prefix = ''): Field[] {
  const ticked = (typed: Typed) => [typed[`${prefix}scopes`]].flat();
  return [
    {
      name: `${prefix}scopes`,
      label: 'May',
      kind: 'checks',
      options: scopes.map((value) => ({ value, label: SCOPE_LABELS[value] ?? value })),
    },
    {
      name: `${prefix}accounts`,
      label: 'Only these accounts',
      kind: 'checks',
      hint: 'With none ticked: all accounts, future ones too, and the hooks.',
      options: accounts.map(({ id, name, driver }) => ({
        value: id,
        label: `${name} (${driver === 'paper' ? 'paper' : 'MT5'})`,
      })),
      when: (typed) => accounts.length > 0 && ticked(typed).length > 0,
    },
    ...BUDGET_FIELDS.map((field) => ({
      ...field,
      name: `${prefix}budget.${field.name}`,
      when: (typed: Typed) => ticked(typed).includes('trade'),
    })),
  ];
}

export function describeBounds(
  { accounts, budget }: Pick<Schemas['ApiKey'], 'accounts' | 'budget'>,
  nameOf: (id: string) => string,
): string {
  const { max_lots_per_order: lots, max_entries_per_day: entries, approval_above_lots: above } = budget ?? {};
  const parts = [
    accounts && `only ${accounts.map(nameOf).join(', ')}`,
    lots && `${lots} lots an order`,
    entries && `${entries} entries a day`,
    above !== undefined && (above === 0 ? 'asks for every entry' : `asks above ${above} lots`),
  ];
  return parts.filter(Boolean).join(' · ') || 'none';
}
