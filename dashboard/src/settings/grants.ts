/** The fields with which a person bounds a key or an app. */
import { whatScopeAllows } from '../../../src/wording/access';
import { TOOLSETS, TOOLSET_WORDS } from '../../../src/wording/toolsets';
import type { Schemas } from '../api/client';
import type { Field, Fields, Typed } from '../ui/fields';

type Budget = NonNullable<Schemas['ApiKey']['budget']>;

export const BUDGET_FIELDS: Fields<Budget> = [
  {
    name: 'max_risk',
    label: 'Most at risk',
    kind: 'number',
    half: true,
    hint: 'At the stops of all its open trades.',
  },
  {
    name: 'max_daily_loss',
    label: 'Most lost in a day',
    kind: 'number',
    half: true,
    hint: 'From midnight UTC, with every stop hit.',
  },
  {
    name: 'currency',
    label: 'Currency of these amounts',
    hint: 'Such as USD. With either amount, every entry needs a stop loss.',
  },
  {
    name: 'max_lots_per_order',
    label: 'Lots per order',
    kind: 'number',
    half: true,
    hint: 'Empty means no limit.',
  },
  {
    name: 'max_entries_per_day',
    label: 'Entries per day',
    kind: 'number',
    half: true,
    hint: 'Empty means no limit.',
  },
  {
    name: 'approval_above_lots',
    label: 'Ask me before entries above, in lots',
    kind: 'number',
    hint: '0 asks for every entry. Empty never asks.',
  },
];

export const TOOLSETS_FIELD: Field<'toolsets'> = {
  name: 'toolsets',
  section: 'Tools (optional)',
  label: 'Show an AI app only these tools',
  kind: 'checks',
  hint: 'With none ticked it sees all. Fewer tools make a chat quicker and cheaper. They do not limit what it may do.',
  options: TOOLSETS.map((value) => ({ value, label: `${TOOLSET_WORDS[value].label}: ${TOOLSET_WORDS[value].holds}` })),
};

export const AFTER_REVOKING =
  'What it has opened stays open, and keeps its plan. Its triggers are cancelled, those that close trades too, and its ' +
  'entries that wait for approval are withdrawn. A hook whose URL it was shown opens nothing until you give it a new ' +
  'URL or keep the old one.';

export const scopeOptions = (scopes: string[]) => scopes.map((value) => ({ value, label: whatScopeAllows(value) }));

/** `prefix` is where in the body the grant lies. */
export function grantFields(scopes: string[], accounts: Schemas['AccountRecord'][], prefix = ''): Field[] {
  const ticked = (typed: Typed) => [typed[`${prefix}scopes`]].flat();
  const offersAccounts = (typed: Typed) => accounts.length > 0 && ticked(typed).length > 0;
  return [
    {
      name: `${prefix}scopes`,
      label: 'It may',
      kind: 'checks',
      options: scopeOptions(scopes),
    },
    {
      name: `${prefix}some_accounts`,
      label: 'Only some accounts',
      kind: 'switch',
      hint: 'Otherwise it reaches all accounts, future ones too, and the hooks.',
      when: offersAccounts,
    },
    {
      name: `${prefix}accounts`,
      label: 'Accounts',
      kind: 'checks',
      required: true,
      options: accounts.map(({ id, name, driver }) => ({
        value: id,
        label: `${name} (${driver === 'paper' ? 'paper' : 'MT5'})`,
      })),
      when: (typed) => offersAccounts(typed) && typed[`${prefix}some_accounts`] === true,
    },
    {
      name: `${prefix}paper_only`,
      label: 'Paper accounts only',
      kind: 'switch',
      hint: 'It trades and manages no MT5 account, and no hook that trades one. Future paper accounts are included.',
      when: (typed) => ticked(typed).some((scope) => scope === 'trade' || scope === 'manage'),
    },
    ...BUDGET_FIELDS.map((field, index) => ({
      ...field,
      ...(index === 0 && { section: 'Budget (optional)' }),
      name: `${prefix}budget.${field.name}`,
      when: (typed: Typed) => ticked(typed).includes('trade'),
    })),
  ];
}

/** Leaves out the switch that only shows the list of accounts. */
export const asGrant = <Grant extends object>(typed: Grant) => ({ ...typed, some_accounts: undefined });
