import { useLocation } from 'react-router';
import { roleInWords } from '../../../src/wording/access';
import { api, type BodyOf, http, type Schemas } from '../api/client';
import { Form } from '../ui/form';
import { Loaded, To } from '../ui/layout';
import { atField } from './at-field';
import { PublicPage } from './public-page';
import { EMAIL, OWN_PASSWORD, useCode } from './sign-in';

export const NEW_PASSWORD = {
  ...OWN_PASSWORD,
  label: 'New password',
  hint: 'At least 12 characters.',
  autoComplete: 'new-password',
};

function titleOf({ purpose, workspace }: Schemas['Link']): string {
  if (purpose === 'first_run') return 'Welcome';
  return purpose === 'set_password' ? 'Set a new password' : `Join ${workspace ?? 'the workspace'}`;
}

function invitation({ purpose, email, role }: Schemas['Link']): string {
  if (purpose === 'first_run') return 'You are the first here, and will own this gateway. Choose how you sign in.';
  if (purpose === 'set_password') return `Choose a new password for ${email}.`;
  const next = purpose === 'join' ? 'Accept with the password that you have here.' : 'Choose a password to accept.';
  return `${email} is invited as ${roleInWords(role ?? 'member')}. ${next}`;
}

/** Where every one-time link leads. */
export function Welcome() {
  const token = useLocation().hash.slice(1) || 'none';
  const link = api.useQuery(
    'post',
    '/v1/links/read',
    { body: { token } },
    { refetchInterval: false, staleTime: 'static' },
  );
  const code = useCode();
  return (
    <PublicPage title={link.data ? titleOf(link.data) : 'Welcome'}>
      <Loaded query={link}>
        {(read) => (
          <Form<BodyOf<'use_link'>, unknown>
            fields={[
              {
                ...EMAIL,
                hint: 'You sign in with it from now on. No mail is sent to confirm it, so check it well.',
                when: () => read.purpose === 'first_run',
              },
              read.purpose === 'join' ? OWN_PASSWORD : NEW_PASSWORD,
              code.field,
            ]}
            verb="Continue"
            send={(body) =>
              http
                .POST('/v1/links/use', { body: { ...body, token } })
                .catch(code.notice)
                .catch(
                  atField({
                    wrong_password: 'password',
                    ...(read.purpose === 'first_run' && { already_exists: 'email' }),
                  }),
                )
            }
            onDone={() => location.replace('/app/')}
            result={() => null}
          >
            {invitation(read)}
          </Form>
        )}
      </Loaded>
      {link.error && <To path="/">Sign in</To>}
    </PublicPage>
  );
}
