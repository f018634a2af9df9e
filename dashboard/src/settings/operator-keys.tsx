import { Stack } from '@mantine/core';
import { api, at, http, type BodyOf } from '../api/client';
import { useSession } from '../api/session';
import { OWN_PASSWORD } from '../shell/sign-in';
import { State } from '../ui/badges';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Copyable, Hint, Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { standing } from './keys';

export function OperatorKeys() {
  const { me } = useSession();
  const keys = api.useQuery('get', '/v1/operator-keys');
  const create = (
    <Action<BodyOf<'create_operator_key'>, { key: string }>
      label="Create operator key"
      needs={undefined}
      button={{ variant: 'filled' }}
      fields={[
        { name: 'name', label: 'Name', required: true },
        { name: 'scopes', label: 'May', kind: 'checks', options: me.scopes.admin, required: true },
        { name: 'expires_at', label: 'Expires', kind: 'datetime-local', hint: 'Empty means never.' },
        OWN_PASSWORD,
      ]}
      initial={{ scopes: ['admin:read'] }}
      send={(body) => http.POST('/v1/operator-keys', { body })}
      result={({ key }) => (
        <Stack gap="sm">
          <Copyable label="Operator key" text={key} />
          <Hint>Copy it now. It is not shown again.</Hint>
        </Stack>
      )}
    />
  );
  return (
    <Section
      title="Operator keys"
      hint="For an agent that helps to run this gateway. It sees all workspaces' health, and can neither trade nor read or make a credential."
      actions={create}
    >
      <Loaded query={keys}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ id }) => id}
            empty="None."
            columns={{
              Name: ({ name }) => name,
              Key: ({ ending }) => `…${ending}`,
              May: ({ scopes }) => scopes.join(', '),
              Status: (key) => <State of={standing(key)} />,
              'Last used': ({ last_used_at }) => moment(last_used_at),
            }}
            actions={({ id, name, revoked_at }) =>
              !revoked_at && (
                <Action
                  label="Revoke"
                  title={`Revoke ${name}`}
                  needs={undefined}
                  color="red"
                  send={() => http.DELETE('/v1/operator-keys/{key}', at({ key: id }))}
                />
              )
            }
          />
        )}
      </Loaded>
    </Section>
  );
}
