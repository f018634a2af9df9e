import { z } from 'zod';
import { IsoTime, line } from '../../platform/api/fields.js';
import { AskedGrant, AskedToolsets, BudgetFields, GrantView, ScopesNow, ToolsetsView } from '../access.dto.js';

export const NamedConsent = z.object({ consent: line(64).describe("The end of the consent page's address.") });
export type NamedConsent = z.infer<typeof NamedConsent>;

export const ConsentDecision = NamedConsent.extend({
  grants: z
    .array(AskedGrant.extend({ workspace: line(40) }))
    .max(100)
    .describe('With none, the app is turned down.'),
  toolsets: AskedToolsets,
});
export type ConsentDecision = z.infer<typeof ConsentDecision>;

export const ConsentView = z
  .object({
    app: z.string().describe('What the app calls itself.'),
    published_by: z.string().nullable().describe('The host of its metadata document. Null if it registered itself.'),
    redirect_host: z.string().describe('Where the person is sent back to, and who so gets the access.'),
    scopes: z.array(z.string()).describe('Those that it asks for.'),
  })
  .meta({ id: 'Consent' });
export type ConsentView = z.infer<typeof ConsentView>;

export const NamedConnection = z.object({ connection: line(40).describe("The connection's id, con_...") });
export type NamedConnection = z.infer<typeof NamedConnection>;

export const ConnectionBudget = NamedConnection.extend(BudgetFields.shape);
export type ConnectionBudget = z.infer<typeof ConnectionBudget>;

export const ConnectionView = GrantView.extend({
  id: z.string(),
  workspace: z.string(),
  email: z.string().describe('Of the person who consented.'),
  scopes_now: ScopesNow,
  toolsets: ToolsetsView,
  app: z.string(),
  redirect_host: z.string(),
  created_at: IsoTime,
  last_used_at: IsoTime.nullable(),
}).meta({ id: 'Connection' });
export type ConnectionView = z.infer<typeof ConnectionView>;
