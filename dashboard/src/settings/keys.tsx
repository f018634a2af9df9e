import { Stack } from '@mantine/core';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useAccountName, useAccounts, useSession, useWorkspaceQuery } from '../api/session';
import { State } from '../ui/badges';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { daysAgo, moment } from '../ui/format';
import { Copyable, Hint, Loaded, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { ClientSetUps } from './ai-apps';
import { AFTER_REVOKING, BUDGET_FIELDS, describeBounds, grantFields } from './grants';

export function standing({ revoked_at, expires_at }: Pick<Schemas['ApiKey'], 'revoked_at' | 'expires_at'>): string {
  if (revoked_at) return 'revoked';
  return expires_at && expires_at < daysAgo(0) ? 'expired' : 'active';
}

export function Keys() {
  const inWorkspace = useWorkspaceQuery();
  const { query } = inWorkspace.params;
  const keys = api.useQuery('get', '/v1/keys', inWorkspace);
  const { me } = useSession();
  const { data: accounts = [] } = useAccounts();
  const nameOf = useAccountName();
  const create = (
    <Action<BodyOf<'create_key'>, Schemas['NewApiKey']>
      label="Create key"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        { name: 'name', label: 'Name', required: true },
        ...(grantFields(me.scopes.ordinary, accounts) as Fields<BodyOf<'create_key'>>),
        { name: 'expires_at', label: 'Expires', kind: 'datetime-local', hint: 'Empty means never.' },
      ]}
      initial={{ scopes: ['read'] }}
      send={(body) => http.POST('/v1/keys', { body: { ...body, ...query } })}
      result={({ key }) => (
        <Stack gap="sm">
          <Copyable label="API key" text={key} />
          <Hint>Copy it now. It is not shown again.</Hint>
          <ClientSetUps apiKey={key} />
        </Stack>
      )}
    />
  );
  return (
    <Section title="API keys" actions={create}>
      <Loaded query={keys}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ id }) => id}
            empty="None yet. Create one for each program or AI app."
            columns={{
              Name: ({ id, name }) => <To path={`/settings/trades/${id}`}>{name}</To>,
              Key: ({ ending }) => `…${ending}`,
              May: ({ scopes }) => scopes.join(', '),
              Bounds: (key) => describeBounds(key, nameOf),
              Status: (key) => <State of={standing(key)} />,
              'Last used': ({ last_used_at }) => moment(last_used_at),
              Expires: ({ expires_at }) => moment(expires_at),
            }}
            actions={({ id, name, budget, revoked_at }) =>
              !revoked_at && (
                <>
                  <Action<BodyOf<'set_key_budget'>, unknown>
                    label="Budget"
                    title={`The budget of ${name}`}
                    verb="Save"
                    needs="manage"
                    fields={BUDGET_FIELDS}
                    initial={budget ?? {}}
                    send={(body) => http.PUT('/v1/keys/{key}/budget', { ...at({ key: id }), body })}
                  />
                  <Action
                    label="Revoke"
                    title={`Revoke ${name}`}
                    needs="manage"
                    color="red"
                    send={() => http.DELETE('/v1/keys/{key}', { params: { path: { key: id }, query } })}
                  >
                    {`It stops working at once, for good. ${AFTER_REVOKING}`}
                  </Action>
                </>
              )
            }
          />
        )}
      </Loaded>
    </Section>
  );
}
