import { noteOf, type Wordings } from './wording.js';

export interface FailedSignIn {
  wrong: 'password' | 'code';
  /** The bound is reached, so the next failures of this kind leave no entry. */
  last: boolean;
}

export const SIGN_INS = {
  'person.sign_in': ({ address }: { address: string }) => `signed in from ${address}`,
  'person.sign_in_failed': ({ wrong, last }: FailedSignIn, { subject }) => ({
    did: `failed to sign in as ${subject}`,
    outcome: 'refused',
    note: noteOf(
      wrong === 'code' ? 'the code was wrong' : 'the password was wrong',
      last && 'more such failures go unrecorded for up to a day',
    ),
  }),
  'person.sign_out': () => 'signed out',
  'person.password': ({ by_link }: { by_link?: boolean }) =>
    by_link ? 'set their password with a one-time link' : 'changed their password',
  'person.password_reset': (_, { subject }) => `reset the password of ${subject}, and signed them out everywhere`,
  'person.password_link': (_, { subject }) => `made a link that sets the password of ${subject}`,
  'person.totp_on': () => 'turned authenticator codes on',
  'person.totp_off': (_, { subject, isOwn }) => `turned authenticator codes off${isOwn ? '' : ` for ${subject}`}`,
} satisfies Wordings;
