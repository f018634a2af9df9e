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

export const AFTER_REVOKING =
  'What it has opened stays open, and its entries that wait for approval are withdrawn. A hook whose URL it was shown ' +
  'opens nothing until you give it a new URL or keep the old one.';

const SCOPE_LABELS: Record<string, string | undefined> = {
  read: 'read: see accounts and history',
  trade: 'trade: open and close positions',
  manage: 'manage: set up accounts and, with trade, hooks',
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
    {
      name: `${prefix}paper_only`,
      label: 'Paper accounts only',
      kind: 'switch',
      hint: 'It trades and manages no MT5 account, and no hook that trades one. Future paper accounts are included.',
      when: (typed) => ticked(typed).some((scope) => scope === 'trade' || scope === 'manage'),
    },
    ...BUDGET_FIELDS.map((field) => ({
      ...field,
      name: `${prefix}budget.${field.name}`,
      when: (typed: Typed) => ticked(typed).includes('trade'),
    })),
  ];
}

export function describeBounds(
  { accounts, paper_only, budget }: Pick<Schemas['ApiKey'], 'accounts' | 'paper_only' | 'budget'>,
  nameOf: (id: string) => string,
): string {
  const { max_lots_per_order: lots, max_entries_per_day: entries, approval_above_lots: above } = budget ?? {};
  const parts = [
    paper_only && 'paper accounts only',
    accounts && `only ${accounts.map(nameOf).join(', ')}`,
    lots && `${lots} lots an order`,
    entries && `${entries} entries a day`,
    above !== undefined && (above === 0 ? 'asks for every entry' : `asks above ${above} lots`),
  ];
  return parts.filter(Boolean).join(' · ') || 'none';
}
