import { Stack } from '@mantine/core';
import { api, type BodyOf, http, type Schemas } from '../api/client';
import { useWorkspaceQuery } from '../api/seat';
import { State } from '../ui/badges';
import { Action } from '../ui/form';
import { daysAgo, moment } from '../ui/format';
import { Copyable, Hint, Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { ClientSetUps } from './ai-apps';

export function standing({ revoked_at, expires_at }: Pick<Schemas['ApiKey'], 'revoked_at' | 'expires_at'>): string {
  if (revoked_at) return 'revoked';
  return expires_at && expires_at < daysAgo(0) ? 'expired' : 'active';
}

export function Keys() {
  const inWorkspace = useWorkspaceQuery();
  const { query } = inWorkspace.params;
  const keys = api.useQuery('get', '/v1/keys', inWorkspace);
  const create = (
    <Action<BodyOf<'create_key'>, Schemas['NewApiKey']>
      label="Create key"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        { name: 'name', label: 'Name', required: true },
        { name: 'scopes', label: 'May', kind: 'checks', options: ['read', 'trade', 'manage'], required: true },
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
              Name: ({ name }) => name,
              'Ends in': ({ ending }) => ending,
              May: ({ scopes }) => scopes.join(', '),
              Status: (key) => <State of={standing(key)} />,
              'Last used': ({ last_used_at }) => moment(last_used_at),
              Expires: ({ expires_at }) => moment(expires_at),
            }}
            actions={({ id, name, revoked_at }) =>
              !revoked_at && (
                <Action
                  label="Revoke"
                  title={`Revoke ${name}`}
                  needs="manage"
                  color="red"
                  send={() => http.DELETE('/v1/keys/{key}', { params: { path: { key: id }, query } })}
                >
                  It stops working at once, for good. What it has opened stays open.
                </Action>
              )
            }
          />
        )}
      </Loaded>
    </Section>
  );
}
