import { useLocation } from 'react-router';
import { api, type BodyOf, http, type Schemas } from '../api/client';
import { Form } from '../ui/form';
import { Loaded, To } from '../ui/layout';
import { PublicPage } from './public-page';
import { EMAIL, OWN_PASSWORD, useCode } from './sign-in';

export const NEW_PASSWORD = {
  ...OWN_PASSWORD,
  label: 'New password',
  hint: 'At least 12 characters.',
  autoComplete: 'new-password',
};

function invitation({ purpose, email, workspace, role }: Schemas['Link']): string {
  if (purpose === 'first_run') return 'You are the first here, and will own this gateway. Choose how you sign in.';
  if (purpose === 'set_password') return `Choose a new password for ${email}.`;
  return `${email} is invited to ${workspace ?? ''} as ${role ?? ''}.`;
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
    <PublicPage title="Welcome">
      <Loaded query={link}>
        {(read) => (
          <Form<BodyOf<'use_link'>, unknown>
            fields={[
              { ...EMAIL, when: () => read.purpose === 'first_run' },
              read.purpose === 'join' ? OWN_PASSWORD : NEW_PASSWORD,
              code.field,
            ]}
            verb="Continue"
            send={(body) => http.POST('/v1/links/use', { body: { ...body, token } }).catch(code.notice)}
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
