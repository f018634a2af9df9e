import { z } from 'zod';
import { IsoTime, line } from '../../platform/api/fields.js';
import { WORKSPACE_ROLES } from '../../platform/principal.js';
import { WorkspaceView, email } from '../access.dto.js';
import type { User } from '../access.entities.js';
import type { OneTimeLink } from './people.entities.js';

/** Never trimmed: a space is a character like any other. */
export const password = z.string().min(1).max(256);
const newPassword = password.min(12, 'must have at least 12 characters');
const code = z
  .string()
  .max(20)
  .transform((typed) => typed.replace(/[\s-]/g, ''))
  .pipe(z.string().regex(/^\d{6}$/, 'must be six digits'))
  .describe('From the authenticator app.');

export const Credentials = z.object({ email, password, code: code.optional() });
export type Credentials = z.infer<typeof Credentials>;

export const OwnPassword = z.object({ password });
export type OwnPassword = z.infer<typeof OwnPassword>;

export const Confirmation = z.object({ password: password.optional().describe("The signed-in person's own.") });
export type Confirmation = z.infer<typeof Confirmation>;

export const FirstPassword = z.object({ password: newPassword });

export const PasswordChange = OwnPassword.extend({ new_password: newPassword });
export type PasswordChange = z.infer<typeof PasswordChange>;

export const FirstCode = z.object({ code });
export type FirstCode = z.infer<typeof FirstCode>;

export const LinkToken = z.object({ token: line(200).describe('What follows the # in the link.') });
export type LinkToken = z.infer<typeof LinkToken>;

export const LinkUse = LinkToken.extend({
  password: password.describe('A new one of at least 12 characters; to `join`, the one that the person has.'),
  code: code.optional(),
  email: email.optional().describe('Only on the `first_run`: the address to sign in with from now on.'),
});
export type LinkUse = z.infer<typeof LinkUse>;

export const NamedInvitation = z.object({ invitation: line(40).describe("The invitation's id, lnk_...") });
export type NamedInvitation = z.infer<typeof NamedInvitation>;

export const Done = z.object({ message: z.string() }).meta({ id: 'Done' });

export const LinkView = z
  .object({
    purpose: z.enum(['first_run', 'set_password', 'sign_up', 'join']),
    email: z.string(),
    workspace: z.string().nullable().describe('Its name.'),
    role: z.enum(WORKSPACE_ROLES).nullable(),
  })
  .meta({ id: 'Link' });
export type LinkView = z.infer<typeof LinkView>;

export const TotpOffer = z.object({ secret: z.string(), uri: z.string() }).meta({ id: 'TotpOffer' });

const UserView = z.object({ id: z.string(), email: z.string(), operator: z.boolean(), totp: z.boolean() });
export const MeView = UserView.extend({
  workspaces: z.array(WorkspaceView),
  mcp_url: z.string().describe('The one address at which an app can sign in.'),
  scopes: z
    .object({ ordinary: z.array(z.string()), admin: z.array(z.string()) })
    .describe('Those that this gateway has, for API keys and for operator keys.'),
}).meta({ id: 'Me' });

export function userView({ id, email, operatorSince, totpSince }: User): z.infer<typeof UserView> {
  return { id, email, operator: operatorSince !== null, totp: totpSince !== null };
}

export const InvitationView = z
  .object({ id: z.string(), email: z.string(), role: z.enum(WORKSPACE_ROLES), expires_at: IsoTime })
  .meta({ id: 'Invitation' });

export const NewInvitationView = InvitationView.extend({ url: z.string().describe('Shown this once.') }).meta({
  id: 'NewInvitation',
});
export type NewInvitationView = z.infer<typeof NewInvitationView>;

export function invitationView({ id, email, role, expiresAt }: OneTimeLink): z.infer<typeof InvitationView> {
  return { id, email, role: role ?? 'member', expires_at: expiresAt.toISOString() };
}
