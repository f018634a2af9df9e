import { useTimeout } from '@mantine/hooks';
import { type ReactNode, useEffect, useState } from 'react';
import { api, type BodyOf, http, isSignedOut, Refusal, type Schemas } from '../api/client';
import { lastWorkspace } from '../api/last-workspace';
import type { Field } from '../ui/fields';
import { Form } from '../ui/form';
import { Hint, Loaded } from '../ui/layout';
import { atField } from './at-field';
import { PublicPage } from './public-page';
import { WithoutShell } from './failure';

/** How long the page may stay empty while the person is looked up. */
const SLOW_MS = 2000;

export const OWN_PASSWORD: Field<'password'> = {
  name: 'password',
  label: 'Your password',
  kind: 'password',
  required: true,
  autoComplete: 'current-password',
};
export const EMAIL: Field<'email'> = {
  name: 'email',
  label: 'E-mail address',
  kind: 'email',
  required: true,
  autoComplete: 'username',
};
export const CODE: Field<'code'> = {
  name: 'code',
  label: 'Code from your authenticator app',
  required: true,
  autoComplete: 'one-time-code',
};

/** The field for a code appears once the gateway has asked for one. */
export function useCode() {
  const [wanted, setWanted] = useState(false);
  const notice = (error: unknown): never => {
    if (error instanceof Refusal && error.code === 'code_required') setWanted(true);
    return atField({ code_required: 'code', wrong_code: 'code' })(error);
  };
  return { field: { ...CODE, when: () => wanted }, notice };
}

/** Signs the person in where they are, so that the link that brought them still holds. */
export function SignedIn({ children }: { children: (me: Schemas['Me']) => ReactNode }) {
  const me = api.useQuery('get', '/v1/me', undefined, {
    refetchInterval: ({ state }) => (isSignedOut(state.error) ? false : 5000),
  });
  // A query without data forgets its error while it is read again, which would wipe what has been typed.
  const [wasOut, setWasOut] = useState(false);
  const isOut = isSignedOut(me.error) || (wasOut && !me.isSuccess);
  if (isOut !== wasOut) setWasOut(isOut);
  const isSlow = useIsPast(SLOW_MS);

  if (isOut) return <SignIn />;
  if (me.data) return children(me.data);
  if (me.errorUpdateCount === 0 && !isSlow) return null;
  return (
    <WithoutShell title="Not connected">
      {!me.error && <Hint>The gateway has not answered yet.</Hint>}
      <Loaded query={me}>{() => null}</Loaded>
    </WithoutShell>
  );
}

function useIsPast(ms: number): boolean {
  const [isPast, setIsPast] = useState(false);
  useTimeout(() => setIsPast(true), ms, { autoInvoke: true });
  return isPast;
}

function SignIn() {
  const code = useCode();
  useEffect(() => lastWorkspace.forget(), []);
  return (
    <PublicPage title="Sign in">
      <Form<BodyOf<'sign_in'>, unknown>
        fields={[EMAIL, OWN_PASSWORD, code.field]}
        verb="Sign in"
        send={(body) => http.POST('/v1/session', { body }).catch(code.notice)}
        // Nothing that the last person saw may be left for this one.
        onDone={() => location.reload()}
        result={() => null}
      />
      <Hint>
        Lost your password? Whoever runs this gateway can make you a link with{' '}
        <code>fillgate users reset-password</code>.
      </Hint>
    </PublicPage>
  );
}
