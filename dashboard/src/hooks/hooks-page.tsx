import { Group, Stack } from '@mantine/core';
import { api, type BodyOf, type Schemas } from '../api/client';
import { useAccountName, useAccounts, useSession } from '../api/session';
import { CureButton } from '../ui/failure';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Loaded, Page, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { FORMAT_FIELDS, NAME_FIELD } from './hook-fields';
import { createHook, showUrl } from './hook-url';
import { StatusBadge } from './labels';
import { FORMATS, HOOK_STATUSES } from './words';

type Hook = Schemas['Hook'];

const MAX_TARGETS_NAMED = 3;

export function HooksPage() {
  const query = { workspace: useSession().workspace.id, include: 'deleted' } as const;
  const hooks = api.useQuery('get', '/v1/hooks', { params: { query } });
  const nameOf = useAccountName();
  const trades = ({ targets }: Hook) => {
    const names = targets.slice(0, MAX_TARGETS_NAMED).map(({ account }) => nameOf(account));
    const more = targets.length - names.length;
    return names.length === 0 ? 'No account' : `${names.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
  };
  return (
    <Page title="Hooks" actions={<CreateHook />}>
      <Section title="URLs that take alerts">
        <Loaded query={hooks}>
          {(rows) => (
            <Rows
              rows={rows.filter(({ status }) => status !== 'deleted')}
              id={({ id }) => id}
              empty="None yet. A hook is the URL that you give to a TradingView alert. An owner or an admin can create one."
              columns={{
                Hook: ({ id, name }) => <To path={`/hooks/${id}`}>{name}</To>,
                Status: ({ status }) => <StatusBadge status={HOOK_STATUSES[status]} />,
                Format: ({ format }) => FORMATS[format],
                Trades: trades,
                Log: ({ id }) => <To path={`/hooks/${id}/alerts`}>Alerts</To>,
              }}
            />
          )}
        </Loaded>
      </Section>
      <DeletedHooks hooks={hooks.data?.filter(({ status }) => status === 'deleted') ?? []} />
    </Page>
  );
}

function DeletedHooks({ hooks }: { hooks: Hook[] }) {
  if (hooks.length === 0) return null;
  return (
    <Section title="Deleted hooks" hint="Their logs keep each alert for 90 days.">
      <Rows
        rows={hooks}
        id={({ id }) => id}
        empty=""
        columns={{
          Hook: ({ id, name }) => <To path={`/hooks/${id}/alerts`}>{name}</To>,
          Deleted: ({ updated_at }) => moment(updated_at),
        }}
      />
    </Section>
  );
}

function CreateHook() {
  const { workspace } = useSession();
  const options = useAccounts().data?.map(({ id, name }) => ({ value: id, label: name }));
  const hint =
    options?.length === 0
      ? 'You have none yet. They can be added to the hook later.'
      : 'With none ticked, its alerts trade nothing.';
  return (
    <Action<BodyOf<'create_hook'> & { accounts?: string[] }, Hook>
      label="Create hook"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        NAME_FIELD,
        { name: 'accounts', label: 'Accounts that it trades', kind: 'checks', options, hint },
        ...FORMAT_FIELDS,
      ]}
      send={({ accounts = [], ...settings }) =>
        createHook({ ...settings, workspace: workspace.id, targets: accounts.map((account) => ({ account })) })
      }
      result={(hook) => (
        <Stack gap="sm">
          {showUrl(hook)}
          {hook.format === 'fillgate' && (
            <Group justify="flex-end">
              <CureButton cure={{ label: 'Next: build its message', path: `/hooks/${hook.id}/builder` }} />
            </Group>
          )}
        </Stack>
      )}
    />
  );
}
