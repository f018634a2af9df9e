import { Stack } from '@mantine/core';
import { scopesInWords } from '../../../src/wording/access';
import { capitalized } from '../../../src/wording/for-person';
import { api, at, http, type BodyOf } from '../api/client';
import { useSession } from '../api/session';
import { atPasswordOrCode } from '../shell/at-field';
import { OWN_PASSWORD } from '../shell/sign-in';
import { Action } from '../ui/form';
import { Copyable, Hint, Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { activeFirst, KeyName, KeyStatus } from './cells';
import { scopeOptions } from './grants';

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
        { name: 'scopes', label: 'It may', kind: 'checks', options: scopeOptions(me.scopes.admin), required: true },
        { name: 'expires_at', label: 'Expires', kind: 'datetime-local', hint: 'Empty means never.' },
        OWN_PASSWORD,
      ]}
      initial={{ scopes: ['admin:read'] }}
      send={(body) => http.POST('/v1/operator-keys', { body }).catch(atPasswordOrCode)}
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
            rows={activeFirst(rows)}
            id={({ id }) => id}
            empty="None yet. Trading needs none."
            columns={{
              Key: ({ name, ending }) => <KeyName name={name} ending={ending} />,
              Holder: ({ holder }) => holder,
              'Can now': ({ scopes, status }) => (status === 'active' ? capitalized(scopesInWords(scopes)) : 'Nothing'),
              Status: (key) => <KeyStatus of={key} />,
            }}
            actions={({ id, name, status }) =>
              status === 'active' && (
                <Action
                  label="Revoke"
                  title={`Revoke ${name}`}
                  needs={undefined}
                  color="red"
                  send={() => http.DELETE('/v1/operator-keys/{key}', at({ key: id }))}
                >
                  It stops working at once, for good.
                </Action>
              )
            }
          />
        )}
      </Loaded>
    </Section>
  );
}
