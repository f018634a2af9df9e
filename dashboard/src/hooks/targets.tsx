import { at, type BodyOf, http, type Schemas } from '../api/client';
import { useAccountName, useAccounts } from '../api/session';
import { State } from '../ui/badges';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { words } from '../ui/format';
import { Section, To, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useHook } from './settings';

type Target = BodyOf<'update_hook_target'>;

const optionalNumber = { kind: 'number', half: true, empty: null } as const;
const FIELDS: Fields<Target> = [
  {
    name: 'settings.size.kind',
    label: 'Size when the alert has none',
    half: true,
    empty: null,
    group: 'size',
    options: ['lots', 'risk_percent', 'risk_amount'],
  },
  {
    name: 'settings.size.value',
    label: 'How much',
    kind: 'number',
    half: true,
    required: true,
    group: 'size',
    when: (typed) => typed['settings.size.kind'] !== '',
  },
  { name: 'settings.multiplier', label: 'Multiplier', ...optionalNumber },
  { name: 'settings.maxLots', label: 'Most lots', ...optionalNumber },
  { name: 'settings.lotsPerContract', label: 'Lots per contract', ...optionalNumber },
  { name: 'settings.slippage', label: 'Slippage in points', ...optionalNumber },
  { name: 'settings.magic', label: 'Magic number', half: true, empty: null },
  { name: 'shortName', label: 'Short name in alerts', half: true, empty: null },
  {
    name: 'settings.symbols',
    label: 'Only these symbols',
    kind: 'list',
    empty: null,
    hint: 'With commas between. Empty allows all.',
  },
  { name: 'enabled', label: 'Enabled', kind: 'switch' },
];

/** A setting that is left out would be kept, so an emptied size is sent as null. */
function withSize<Body extends Target>(body: Body): Body {
  const size = body.settings?.size as { kind: unknown } | undefined;
  return size?.kind === null ? { ...body, settings: { ...body.settings, size: null } } : body;
}

function described({ size, symbols, ...numbers }: Schemas['HookTarget']['settings']): string {
  const parts = [
    size && `${size.value ?? ''} ${words(size.kind)}`,
    ...Object.entries(numbers).map((entry) => entry.join(' ')),
    symbols?.join(', '),
  ];
  return parts.filter(Boolean).join(' · ') || 'as the alert says';
}

export function Targets() {
  const { hook, here, path } = useHook();
  const nameOf = useAccountName();
  const options = useAccounts()
    .data?.filter(({ id }) => !hook.targets.some(({ account }) => account === id))
    .map(({ id, name }) => ({ value: id, label: name }));
  const add = (
    <Action<BodyOf<'add_hook_target'>, unknown>
      label="Add target"
      needs="manage"
      button={{ disabled: !options?.length }}
      fields={[{ name: 'account', label: 'Account', required: true, options }, ...FIELDS]}
      initial={{ enabled: true }}
      send={(body) => http.POST('/v1/hooks/{hook}/targets', { ...here, body: withSize(body) })}
    />
  );
  return (
    <Section title="Targets" actions={add}>
      <Warnings texts={hook.warnings} />
      <Rows
        rows={hook.targets}
        id={({ account }) => account}
        empty="This hook trades nothing. Add an account as its target."
        columns={{
          Account: ({ account }) => <To path={`/accounts/${account}`}>{nameOf(account)}</To>,
          Status: ({ enabled }) => <State of={enabled ? 'active' : 'disabled'} />,
          'Short name': ({ shortName }) => shortName,
          Settings: ({ settings }) => described(settings),
        }}
        actions={(target) => {
          const { account } = target;
          return (
            <>
              <Action<Target, unknown>
                label="Edit"
                title={`Settings for ${nameOf(account)}`}
                verb="Save"
                onlyChanges
                needs="manage"
                fields={FIELDS}
                initial={target}
                send={(body) =>
                  http.PATCH('/v1/hooks/{hook}/targets/{account}', {
                    ...at({ ...path, account }),
                    body: withSize(body),
                  })
                }
              />
              <Action
                label="Remove"
                title={`Stop trading ${nameOf(account)}`}
                needs="manage"
                color="red"
                send={() => http.DELETE('/v1/hooks/{hook}/targets/{account}', at({ ...path, account }))}
              >
                What the hook has opened there stays open, and no alert can close it any more.
              </Action>
            </>
          );
        }}
      />
    </Section>
  );
}
