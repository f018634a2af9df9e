import { Stack } from '@mantine/core';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useAccounts, useSession, useWorkspaceQuery } from '../api/session';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { Copyable, Hint, Loaded, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { ClientSetUps } from './ai-apps';
import { activeFirst, KeyName, KeyStatus, Permissions } from './cells';
import { AFTER_REVOKING, asGrant, BUDGET_FIELDS, grantFields, TOOLSETS_FIELD } from './grants';

export function Keys() {
  const inWorkspace = useWorkspaceQuery();
  const { query } = inWorkspace.params;
  const keys = api.useQuery('get', '/v1/keys', inWorkspace);
  const { me } = useSession();
  const { data: accounts = [] } = useAccounts();
  const create = (
    <Action<BodyOf<'create_key'>, Schemas['NewApiKey']>
      label="Create key"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        { name: 'name', label: 'Name', required: true },
        ...(grantFields(me.scopes.ordinary, accounts).map((field) => ({
          ...field,
          required: field.required ?? field.name === 'scopes',
        })) as Fields<BodyOf<'create_key'>>),
        TOOLSETS_FIELD,
        { name: 'expires_at', label: 'Expires', kind: 'datetime-local', hint: 'Empty means never.' },
      ]}
      initial={{ scopes: ['read'] }}
      send={(body) => http.POST('/v1/keys', { body: { ...asGrant(body), ...query } })}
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
    <Section
      title="API keys"
      hint="A key belongs to whoever made it, and can never do more than their role allows."
      actions={create}
    >
      <Loaded query={keys}>
        {(rows) => (
          <Rows
            rows={activeFirst(rows)}
            id={({ id }) => id}
            empty="None yet. Create one for each program or AI app."
            columns={{
              Key: ({ id, name, ending }) => (
                <KeyName name={<To path={`/settings/trades/${id}`}>{name}</To>} ending={ending} />
              ),
              Holder: ({ holder }) => holder,
              'Can now': (key) => (key.status === 'active' ? <Permissions of={key} /> : 'Nothing'),
              Status: (key) => <KeyStatus of={key} />,
            }}
            actions={({ id, name, budget, status }) =>
              status === 'active' && (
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
