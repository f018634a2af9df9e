import { z } from 'zod';
import { Clock } from '../clock/clock.js';
import { IsoTime, choice, line } from '../platform/api/fields.js';
import { readIsoTimeMs } from '../platform/api/iso-time.js';
import { SCOPES, WORKSPACE_ROLES, cutToRole, type WorkspaceRole } from '../platform/principal.js';
import { TOOLSETS } from '../wording/toolsets.js';
import type { ApiKey, OperatorKey } from './access.entities.js';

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

const lots = z.number().max(1e6);
const money = z.number().positive().max(1e12);
export const BudgetFields = z.strictObject({
  max_lots_per_order: lots.positive().optional(),
  max_entries_per_day: z.int().min(1).max(10_000).optional().describe('On all accounts together, from midnight UTC.'),
  approval_above_lots: lots.min(0).optional().describe('A larger entry waits for a person. With 0, all do.'),
  max_risk: money.optional().describe('The most that its trades may lose at their stops, on all accounts together.'),
  max_daily_loss: money.optional().describe('The most that it may lose from midnight UTC, with every stop hit.'),
  currency: z
    .string()
    .trim()
    .toUpperCase()
    .regex(/^[A-Z]{3,5}$/, 'must be the code of a currency, such as USD')
    .optional()
    .describe('Of max_risk and max_daily_loss, which need it.'),
});

const PAPER_ONLY = 'It trades and manages only paper accounts, those to come too. It still reads the others.';

export const AskedGrant = z.object({
  scopes: z.array(line(40).toLowerCase()).min(1).max(20).describe('Such as read, trade and manage.'),
  accounts: z.array(line(40)).min(1).max(200).optional().describe('Only these accounts. Default: the whole workspace.'),
  paper_only: z.boolean().optional().describe(PAPER_ONLY),
  budget: BudgetFields.optional(),
});
export type AskedGrant = z.infer<typeof AskedGrant>;

export const GrantView = z.object({
  scopes: z.array(z.string()),
  accounts: z.array(z.string()).nullable().describe('Null for the whole workspace.'),
  paper_only: z.boolean().describe(PAPER_ONLY),
  budget: BudgetFields.nullable(),
});

export const AskedToolsets = z
  .array(choice(TOOLSETS))
  .min(1)
  .max(20)
  .transform((asked) => TOOLSETS.filter((name) => asked.includes(name)))
  .optional()
  .describe('Its MCP clients are shown only the tools of these. Default: every tool.');

export const ToolsetsView = z.array(z.enum(TOOLSETS)).nullable().describe('Null for every tool.');

export const ScopesNow = z
  .array(z.string())
  .describe("Those of `scopes` that its holder's present role allows. None once it has ended.");

export function scopesNow(given: readonly string[], role: WorkspaceRole | null): string[] {
  if (role === null) return [];
  const { scopes, ownScopes } = cutToRole(given, role);
  return [...scopes, ...ownScopes];
}

export const NewKey = AskedGrant.extend({
  name: line(80),
  toolsets: AskedToolsets,
  user: email.optional().describe('Only the command line names a holder; its default is the first owner.'),
  expires_at: z
    .string()
    .transform((text) => new Date(readIsoTimeMs(text, 'start') ?? NaN))
    .refine((time) => time.getUTCFullYear() < 9999, { error: 'must be an ISO time such as 2027-06-30', abort: true })
    .refine((time) => time.getTime() > Clock.nowMs(), 'is in the past')
    .optional()
    .describe('An ISO time; UTC unless it names a zone. Default: never.'),
});
export type NewKey = z.infer<typeof NewKey>;

export const NamedKey = z.object({ key: line(40).describe("The key's id, key_...") });
export type NamedKey = z.infer<typeof NamedKey>;

export const KeyBudget = NamedKey.extend(BudgetFields.shape);
export type KeyBudget = z.infer<typeof KeyBudget>;

export const WorkspaceView = z
  .object({
    id: z.string(),
    name: z.string(),
    role: z.enum(WORKSPACE_ROLES),
    ...GrantView.shape,
    scopes: z.array(z.enum(SCOPES)),
  })
  .meta({ id: 'Workspace' });

export const IdentityView = z
  .object({
    authKind: z.string(),
    credential: z.string(),
    scopes: z.record(z.string(), z.boolean()).describe('Whether each is held in at least one workspace.'),
    workspaces: z.array(WorkspaceView),
    toolsets: ToolsetsView,
    agentWallet: z.string().nullable().describe('The wallet whose signature made this credential.'),
    agentWalletNetwork: z.string().nullable(),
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
    holder: z.string().describe("That user's e-mail address."),
    name: z.string(),
    ending: z.string(),
    status: z.enum(['active', 'expired', 'revoked']),
    ...GrantView.shape,
    scopes_now: ScopesNow,
    toolsets: ToolsetsView,
    created_at: IsoTime,
    expires_at: IsoTime.nullable(),
    revoked_at: IsoTime.nullable(),
    last_used_at: IsoTime.nullable(),
  })
  .meta({ id: 'ApiKey' });
export type KeyView = z.infer<typeof KeyView>;

export const NewKeyView = KeyView.extend({ key: z.string().describe('Shown this once.') }).meta({ id: 'NewApiKey' });
export type NewKeyView = z.infer<typeof NewKeyView>;

export function keyView(key: ApiKey & { holder: string; role: WorkspaceRole | null }): KeyView {
  const { workspaceId: workspace, accounts, paperOnly: paper_only, budget, toolsets } = key;
  const view = anyKeyView(key);
  const scopes_now = view.status === 'active' ? scopesNow(key.scopes, key.role) : [];
  return { ...view, workspace, accounts, paper_only, budget, scopes_now, toolsets };
}

function statusOf({ revokedAt, expiresAt }: OperatorKey): KeyView['status'] {
  if (revokedAt) return 'revoked';
  return expiresAt && expiresAt <= Clock.now() ? 'expired' : 'active';
}

export function anyKeyView(key: OperatorKey & { holder: string }) {
  return {
    id: key.id,
    user: key.userId,
    holder: key.holder,
    status: statusOf(key),
    name: key.name,
    ending: key.ending,
    scopes: key.scopes,
    created_at: key.createdAt.toISOString(),
    expires_at: key.expiresAt?.toISOString() ?? null,
    revoked_at: key.revokedAt?.toISOString() ?? null,
    last_used_at: key.lastUsedAt?.toISOString() ?? null,
  };
}
