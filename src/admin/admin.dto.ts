import { z } from 'zod';
import { AskedGrant, KeyView, NewKey } from '../access/access.dto.js';
import { password } from '../access/people/people.dto.js';
import { NamedHost } from '../accounts/hosts.dto.js';
import { AuditEntryView } from '../audit/audit.dto.js';
import { line, paging } from '../platform/api/fields.js';

export const NewOperatorKey = NewKey.pick({ name: true, expires_at: true }).extend({
  scopes: AskedGrant.shape.scopes.describe('Such as admin:read.'),
  password: password.describe("The signed-in operator's own."),
});
export type NewOperatorKey = z.infer<typeof NewOperatorKey>;

export const OperatorKeyView = KeyView.omit({
  workspace: true,
  accounts: true,
  paper_only: true,
  budget: true,
  scopes_now: true,
  toolsets: true,
}).meta({
  id: 'OperatorKey',
});

export const Page = z.object(paging);
export type Page = z.infer<typeof Page>;

export const AnyAccount = z.object({
  account: line(40).describe('The account id, acc_..., from admin_list_accounts.'),
});
export type AnyAccount = z.infer<typeof AnyAccount>;

export const Drain = NamedHost.extend({
  draining: z.boolean().default(true).describe('False lets it take accounts again.'),
});
export type Drain = z.infer<typeof Drain>;

export const AdminAuditEntry = AuditEntryView.extend({ workspace: z.string().nullable() }).meta({
  id: 'AdminAuditEntry',
});

export const Figures = z
  .object({
    version: z.string(),
    workspaces: z.int(),
    people: z.int(),
    hooks: z.int(),
    hosts: z.object({ all: z.int(), reachable: z.int() }),
    accounts: z.object({ mt5: z.int(), paper: z.int(), connected: z.int(), kill_switch_engaged: z.int() }),
    requests_last_hour: z.record(z.string(), z.int()).describe('By state.'),
    unresolved_requests: z.int(),
  })
  .meta({ id: 'PlatformFigures' });
export type Figures = z.infer<typeof Figures>;
