import { answerOf, api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useAccountName, useAccounts, useSession, useWorkspaceQuery } from '../api/session';
import { State } from '../ui/badges';
import { Action } from '../ui/form';
import { Loaded, Page, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { HOOK_FIELDS, showUrl } from './settings';

export function HooksPage() {
  const hooks = api.useQuery('get', '/v1/hooks', useWorkspaceQuery());
  const nameOf = useAccountName();
  return (
    <Page title="Hooks" actions={<CreateHook />}>
      <Section title="URLs that take alerts">
        <Loaded query={hooks}>
          {(rows) => (
            <Rows
              rows={rows}
              id={({ id }) => id}
              empty="None yet. A hook is the URL that you give to a TradingView alert. An owner or an admin can create one."
              columns={{
                Hook: ({ id, name }) => <To path={`/hooks/${id}`}>{name}</To>,
                Status: ({ status }) => <State of={status} />,
                Format: ({ format }) => format,
                Trades: ({ targets }) => targets.map(({ account }) => nameOf(account)).join(', ') || 'nothing',
                Log: ({ id }) => <To path={`/hooks/${id}/alerts`}>Alerts</To>,
              }}
            />
          )}
        </Loaded>
      </Section>
    </Page>
  );
}

function CreateHook() {
  const { workspace } = useSession();
  const options = useAccounts().data?.map(({ id, name }) => ({ value: id, label: name }));
  return (
    <Action<BodyOf<'create_hook'> & { accounts?: string[] }, Schemas['HookUrl']>
      label="Create hook"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        ...HOOK_FIELDS.slice(0, 5),
        { name: 'accounts', label: 'Accounts that it trades', kind: 'checks', options },
      ]}
      send={async ({ accounts = [], ...settings }) => {
        const body = { ...settings, workspace: workspace.id, targets: accounts.map((account) => ({ account })) };
        const { id } = await answerOf(http.POST('/v1/hooks', { body }));
        return http.GET('/v1/hooks/{hook}/new-url', at({ hook: id }));
      }}
      result={showUrl}
    />
  );
}
