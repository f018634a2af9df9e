import { Code } from '@mantine/core';
import { at, type BodyOf, http } from '../api/client';
import { useAccountName, useAccounts } from '../api/session';
import { Action } from '../ui/form';
import { Section, To, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useHook } from './context';
import { StatusBadge } from './labels';
import { asShown, describeSettings, type TargetChange, targetFields, withSize } from './target-fields';

const ENABLED = { label: 'Enabled', color: 'teal' };
const DISABLED = { label: 'Disabled', color: 'yellow' };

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
      fields={[
        { name: 'account', label: 'Account', required: true, options },
        ...targetFields(({ account }) => (account ? [String(account)] : [])),
      ]}
      initial={{ enabled: true }}
      send={(body) => http.POST('/v1/hooks/{hook}/targets', { ...here, body: withSize(body) })}
    />
  );
  return (
    <Section title="Targets" hint="The accounts that trade this hook's alerts." actions={add}>
      <Warnings texts={hook.warnings} />
      <Rows
        rows={hook.targets}
        id={({ account }) => account}
        empty="None yet. Add an account as its target."
        columns={{
          Account: ({ account }) => <To path={`/accounts/${account}`}>{nameOf(account)}</To>,
          Status: ({ enabled }) => <StatusBadge status={enabled ? ENABLED : DISABLED} />,
          'Short name': ({ shortName }) => shortName && <Code>{shortName}</Code>,
          Trades: describeSettings,
        }}
        actions={(target) => {
          const { account } = target;
          return (
            <>
              <Action<TargetChange, unknown>
                label="Edit"
                title={`Settings for ${nameOf(account)}`}
                verb="Save"
                onlyChanges
                needs="manage"
                fields={targetFields([account])}
                initial={asShown(target)}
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
