import { Entity, Index } from 'typeorm';
import { IdColumn, JsonColumn, NULLABLE, PrimaryId, TextColumn, TimeColumn } from '../platform/database/columns.js';
import type { Actor } from '../platform/principal.js';

@Entity('audit_entries')
@Index('audit_entries_by_workspace', ['workspaceId', 'id'])
@Index('audit_entries_by_action', ['action', 'workspaceId', 'id'])
@Index('audit_entries_by_actor', ['actorId', 'workspaceId', 'id'])
export class AuditEntry {
  @PrimaryId() id!: string;
  /** Null for a change to the whole instance, such as a new host. */
  @IdColumn(NULLABLE) workspaceId!: string | null;
  @TextColumn(16) actorKind!: Actor['kind'];
  @TextColumn(64) actorId!: string;
  /** Such as `account.stop` or `scope.refuse`. */
  @TextColumn(64) action!: string;
  /** The id of what was changed. */
  @IdColumn(NULLABLE) subject!: string | null;
  /** Never holds a secret. */
  @JsonColumn() details!: object;
  @TimeColumn() createdAt!: Date;
}
