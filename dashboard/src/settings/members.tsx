import { Stack } from '@mantine/core';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { EMAIL } from '../shell/sign-in';
import type { Field } from '../ui/fields';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Copyable, Hint, Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';

const ROLE: Field<'role'> = {
  name: 'role',
  label: 'Role',
  required: true,
  options: ['member', 'admin', 'owner'],
  hint: 'A member only looks. An admin trades and manages. An owner also appoints owners.',
};

export function Members() {
  const path = { workspace: useSession().workspace.id };
  const members = api.useQuery('get', '/v1/workspaces/{workspace}/members', at(path));
  const invitations = api.useQuery('get', '/v1/workspaces/{workspace}/invitations', at(path));
  const invite = (
    <Action<BodyOf<'invite_member'>, Schemas['NewInvitation']>
      label="Invite"
      verb="Make the link"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[{ ...EMAIL, autoComplete: 'off' }, ROLE]}
      send={(body) => http.POST('/v1/workspaces/{workspace}/invitations', { ...at(path), body })}
      result={({ url, email }) => (
        <Stack gap="sm">
          <Copyable label="Invitation link" text={url} />
          <Hint>Send it to {email} yourself. It works once, for 7 days.</Hint>
        </Stack>
      )}
    />
  );
  return (
    <>
      <Section title="Members" actions={invite}>
        <Loaded query={members}>
          {(rows) => (
            <Rows
              rows={rows}
              id={({ user }) => user}
              empty="Nobody."
              columns={{ Person: ({ email }) => email, Role: ({ role }) => role }}
              actions={(member) => {
                const here = at({ ...path, email: member.email });
                return (
                  <>
                    <Action<BodyOf<'set_member'>, unknown>
                      label="Change role"
                      title={`The role of ${member.email}`}
                      needs="manage"
                      fields={[ROLE]}
                      initial={member}
                      send={(body) => http.PUT('/v1/workspaces/{workspace}/members/{email}', { ...here, body })}
                    />
                    <Action
                      label="Remove"
                      title={`Remove ${member.email}`}
                      needs="manage"
                      color="red"
                      send={() => http.DELETE('/v1/workspaces/{workspace}/members/{email}', here)}
                    >
                      Their keys for this workspace stop working too.
                    </Action>
                  </>
                );
              }}
            />
          )}
        </Loaded>
      </Section>
      <Section title="Open invitations">
        <Loaded query={invitations}>
          {(rows) => (
            <Rows
              rows={rows}
              id={({ id }) => id}
              empty="None."
              columns={{
                Person: ({ email }) => email,
                Role: ({ role }) => role,
                Expires: ({ expires_at }) => moment(expires_at),
              }}
              actions={({ id, email }) => (
                <Action
                  label="Withdraw"
                  title={`Withdraw the invitation of ${email}`}
                  needs="manage"
                  send={() =>
                    http.DELETE('/v1/workspaces/{workspace}/invitations/{invitation}', at({ ...path, invitation: id }))
                  }
                />
              )}
            />
          )}
        </Loaded>
      </Section>
    </>
  );
}
