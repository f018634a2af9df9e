import { z } from 'zod';
import { IsoTime, paging } from '../platform/api/fields.js';
import type { AuditEntry } from './audit-entry.entity.js';

export const AuditQuery = z.object(paging);
export type AuditQuery = z.infer<typeof AuditQuery>;

export const ActorView = z.object({ kind: z.string(), id: z.string() }).meta({ id: 'Actor' });

export const AuditEntryView = z
  .object({
    id: z.string(),
    created_at: IsoTime,
    actor: ActorView,
    action: z.string(),
    subject: z.string().nullable(),
    details: z.looseObject({}),
  })
  .meta({ id: 'AuditEntry' });

export function auditEntryView(entry: AuditEntry): z.infer<typeof AuditEntryView> {
  return {
    id: entry.id,
    created_at: entry.createdAt.toISOString(),
    actor: { kind: entry.actorKind, id: entry.actorId },
    action: entry.action,
    subject: entry.subject,
    details: { ...entry.details },
  };
}
