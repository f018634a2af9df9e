import { z } from 'zod';
import { IsoTime, choice, line } from '../platform/api/fields.js';
import { readIsoTimeMs } from '../platform/api/iso-time.js';
import { SCOPES, WORKSPACE_ROLES } from '../platform/principal.js';
import type { ApiKey } from './access.entities.js';

export const email = line(254)
  .toLowerCase()
  .regex(/^[^\s@]+@[^\s@]+$/, 'must be an e-mail address');

export const NewWorkspace = z.object({
  name: line(80),
  owner: email.optional().describe('Only the command line names one. A person owns what they make.'),
});
export type NewWorkspace = z.infer<typeof NewWorkspace>;

export const NamedMember = z.object({ email });
export type NamedMember = z.infer<typeof NamedMember>;

export const MemberRole = NamedMember.extend({ role: choice(WORKSPACE_ROLES) });
export type MemberRole = z.infer<typeof MemberRole>;

export const NewKey = z.object({
  name: line(80),
  scopes: z.array(choice(SCOPES)).min(1).max(10),
  user: email.optional().describe('Only the command line names a holder; its default is the first owner.'),
  expires_at: z
    .string()
    .transform((text) => new Date(readIsoTimeMs(text, 'start') ?? NaN))
    .refine((time) => time.getUTCFullYear() < 9999, { error: 'must be an ISO time such as 2027-06-30', abort: true })
    .refine((time) => time.getTime() > Date.now(), 'is in the past')
    .optional()
    .describe('An ISO time; UTC unless it names a zone. Default: never.'),
});
export type NewKey = z.infer<typeof NewKey>;

export const NamedKey = z.object({ key: line(40).describe("The key's id, key_...") });
export type NamedKey = z.infer<typeof NamedKey>;

export const WorkspaceView = z
  .object({ id: z.string(), name: z.string(), role: z.enum(WORKSPACE_ROLES), scopes: z.array(z.enum(SCOPES)) })
  .meta({ id: 'Workspace' });

export const IdentityView = z
  .object({
    authKind: z.string(),
    credential: z.string(),
    scopes: z.record(z.enum(SCOPES), z.boolean()).describe('Whether each is held in at least one workspace.'),
    workspaces: z.array(WorkspaceView),
  })
  .meta({ id: 'Identity' });

export const MemberView = z
  .object({ user: z.string(), email: z.string(), role: z.enum(WORKSPACE_ROLES) })
  .meta({ id: 'Member' });

export const KeyView = z
  .object({
    id: z.string(),
    workspace: z.string(),
    user: z.string(),
    name: z.string(),
    ending: z.string(),
    scopes: z.array(z.enum(SCOPES)),
    created_at: IsoTime,
    expires_at: IsoTime.nullable(),
    revoked_at: IsoTime.nullable(),
    last_used_at: IsoTime.nullable(),
  })
  .meta({ id: 'ApiKey' });
export type KeyView = z.infer<typeof KeyView>;

export const NewKeyView = KeyView.extend({ key: z.string().describe('Shown this once.') }).meta({ id: 'NewApiKey' });
export type NewKeyView = z.infer<typeof NewKeyView>;

export function keyView(key: ApiKey): KeyView {
  return {
    id: key.id,
    workspace: key.workspaceId,
    user: key.userId,
    name: key.name,
    ending: key.ending,
    scopes: key.scopes,
    created_at: key.createdAt.toISOString(),
    expires_at: key.expiresAt?.toISOString() ?? null,
    revoked_at: key.revokedAt?.toISOString() ?? null,
    last_used_at: key.lastUsedAt?.toISOString() ?? null,
  };
}
