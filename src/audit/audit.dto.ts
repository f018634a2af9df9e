import { z } from 'zod';
import { IsoTime, choice, line, paging } from '../platform/api/fields.js';
import type { Name } from '../wording/ids.js';
import type { AuditEntry } from './audit-entry.entity.js';
import { AUDIT_TOPICS } from './sentences/actions.js';
import { describeEntry } from './sentences/describe-entry.js';
import { OUTCOMES } from './sentences/wording.js';

export const AuditQuery = z.object({
  ...paging,
  topic: choice(AUDIT_TOPICS).optional().describe('Only entries about this.'),
  actor: line(64).optional().describe('Only what the person, key, app or hook with this id did.'),
});
export type AuditQuery = z.infer<typeof AuditQuery>;

export const ActorView = z.object({ kind: z.string(), id: z.string() }).meta({ id: 'Actor' });

export const AuditEntryView = z
  .object({
    id: z.string(),
    created_at: IsoTime,
    actor: ActorView,
    actor_name: z.string(),
    action: z.string(),
    subject: z.string().nullable(),
    subject_name: z.string().nullable(),
    outcome: z.enum(OUTCOMES).describe("A trade's changes until its request has settled."),
    summary: z.string().describe('Who did what, in one sentence. It holds names that users chose.'),
    note: z.string().nullable().describe('The reason for the outcome, or the settings that were chosen.'),
    details: z.looseObject({}),
  })
  .meta({ id: 'AuditEntry' });

export function auditEntryView(entry: AuditEntry, names: ReadonlyMap<string, Name>): z.infer<typeof AuditEntryView> {
  const { actorName, subjectName, outcome, summary, note } = describeEntry(entry, names);
  return {
    id: entry.id,
    created_at: entry.createdAt.toISOString(),
    actor: { kind: entry.actorKind, id: entry.actorId },
    actor_name: actorName,
    action: entry.action,
    subject: entry.subject,
    subject_name: subjectName,
    outcome,
    summary,
    note,
    details: { ...entry.details },
  };
}
