import { Stack } from '@mantine/core';
import { capitalized } from '../../../src/wording/for-person';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { atField } from '../shell/at-field';
import { EMAIL } from '../shell/sign-in';
import type { Field } from '../ui/fields';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Copyable, Hint, Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { TwoLines } from './cells';

type Role = Schemas['Member']['role'];

const ROLES: Record<Role, string> = {
  member: 'Only looks',
  admin: 'Trades and manages',
  owner: 'Trades, manages and appoints owners',
};

export const RoleCell = ({ role }: { role: Role }) => <TwoLines below={ROLES[role]}>{capitalized(role)}</TwoLines>;

const mayAssign = (own: Role, role: string) => own === 'owner' || role !== 'owner';

const roleField = (own: Role): Field<'role'> => ({
  name: 'role',
  label: 'Role',
  required: true,
  options: Object.entries(ROLES)
    .filter(([role]) => mayAssign(own, role))
    .map(([value, does]) => ({ value, label: `${capitalized(value)}: ${does.toLowerCase()}` })),
});

export function Members() {
  const { me, workspace } = useSession();
  const path = { workspace: workspace.id };
  const members = api.useQuery('get', '/v1/workspaces/{workspace}/members', at(path));
  const invitations = api.useQuery('get', '/v1/workspaces/{workspace}/invitations', at(path));
  const invite = (
    <Action<BodyOf<'invite_member'>, Schemas['NewInvitation']>
      label="Invite"
      verb="Make the link"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[{ ...EMAIL, autoComplete: 'off' }, roleField(workspace.role)]}
      send={(body) =>
        http
          .POST('/v1/workspaces/{workspace}/invitations', { ...at(path), body })
          .catch(atField({ already_exists: 'email' }))
      }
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
              columns={{
                Person: ({ user, email }) => (user === me.id ? `${email} (you)` : email),
                Role: ({ role }) => <RoleCell role={role} />,
              }}
              actions={(member) => {
                if (!mayAssign(workspace.role, member.role)) return null;
                const here = at({ ...path, email: member.email });
                return (
                  <>
                    <Action<BodyOf<'set_member'>, unknown>
                      label="Change role"
                      title={`The role of ${member.email}`}
                      needs="manage"
                      fields={[roleField(workspace.role)]}
                      initial={member}
                      send={(body) =>
                        http
                          .PUT('/v1/workspaces/{workspace}/members/{email}', { ...here, body })
                          .catch(atField({ last_owner: 'role' }))
                      }
                    >
                      Their keys and apps can never do more than their role allows.
                    </Action>
                    <Action
                      label="Remove"
                      title={`Remove ${member.email}`}
                      needs="manage"
                      color="red"
                      send={() => http.DELETE('/v1/workspaces/{workspace}/members/{email}', here)}
                    >
                      Their keys, apps and invitations for this workspace stop working too, and their triggers are
                      cancelled.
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
              empty="Nobody is invited at the moment."
              columns={{
                Person: ({ email }) => email,
                Role: ({ role }) => <RoleCell role={role} />,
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
                >
                  Its link stops working.
                </Action>
              )}
            />
          )}
        </Loaded>
      </Section>
    </>
  );
}
