import { Stack } from '@mantine/core';
import { renderSVG } from 'uqr';
import { type BodyOf, http, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { atPasswordOrCode } from '../shell/at-field';
import { CODE, OWN_PASSWORD } from '../shell/sign-in';
import { NEW_PASSWORD } from '../shell/welcome';
import { Action, Form } from '../ui/form';
import { Copyable, Hint, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { RoleCell } from './members';

export function Profile() {
  const { me, workspace, choose } = useSession();
  const changePassword = (
    <Action<BodyOf<'change_password'>, unknown>
      label="Change password"
      needs={undefined}
      fields={[OWN_PASSWORD, { ...NEW_PASSWORD, name: 'new_password' }]}
      send={(body) => http.PUT('/v1/me/password', { body }).catch(atPasswordOrCode)}
    />
  );
  const codes = me.totp ? (
    <Action<BodyOf<'turn_totp_off'>, unknown>
      key="off"
      label="Turn codes off"
      needs={undefined}
      fields={[OWN_PASSWORD]}
      send={(body) => http.POST('/v1/me/totp/off', { body }).catch(atPasswordOrCode)}
    />
  ) : (
    <Action<BodyOf<'offer_totp'>, Schemas['TotpOffer']>
      key="on"
      label="Set up codes"
      verb="Continue"
      needs={undefined}
      fields={[OWN_PASSWORD]}
      send={(body) => http.POST('/v1/me/totp', { body }).catch(atPasswordOrCode)}
      result={(offer) => <FirstCode offer={offer} />}
    />
  );
  const createWorkspace = me.operator && (
    <Action<BodyOf<'create_workspace'>, { id: string }>
      label="Create workspace"
      needs={undefined}
      fields={[{ name: 'name', label: 'Name', required: true }]}
      send={(body) => http.POST('/v1/workspaces', { body })}
      onDone={({ id }) => choose(id)}
    />
  );
  return (
    <>
      <Section title="Password" hint={`You sign in as ${me.email}.`} actions={changePassword} />
      <Section
        title="Authenticator codes"
        hint={me.totp ? 'On: signing in takes a code.' : 'Off: your password alone signs in.'}
        actions={codes}
      />
      <Section title="Your workspaces" actions={createWorkspace}>
        <Rows
          rows={me.workspaces}
          id={({ id }) => id}
          empty="None."
          columns={{
            Workspace: ({ name }) => name,
            'Your role': ({ role }) => <RoleCell role={role} />,
          }}
        />
        <Copyable label={`What programs call ${workspace.name}`} text={workspace.id} />
      </Section>
    </>
  );
}

function FirstCode({ offer: { secret, uri } }: { offer: Schemas['TotpOffer'] }) {
  return (
    <Form<BodyOf<'turn_totp_on'>, unknown>
      fields={[CODE]}
      verb="Turn codes on"
      send={(body) => http.POST('/v1/me/totp/on', { body }).catch(atPasswordOrCode)}
    >
      <Stack align="center" gap="xs">
        <img
          src={`data:image/svg+xml,${encodeURIComponent(renderSVG(uri, { border: 3 }))}`}
          alt="A QR code of the secret"
          width={200}
          height={200}
        />
        <Hint>Scan it with an authenticator app, or type the secret in.</Hint>
      </Stack>
      <Copyable label="Secret" text={secret} />
    </Form>
  );
}
