import { Entity, Index } from 'typeorm';
import { IdColumn, NULLABLE, PrimaryId, TextColumn, TimeColumn } from '../../platform/database/columns.js';
import type { WorkspaceRole } from '../../platform/principal.js';

/** One browser's sign-in. */
@Entity('sessions')
@Index('sessions_by_hash', ['hash'], { unique: true })
@Index('sessions_by_user', ['userId'])
export class Session {
  @PrimaryId() id!: string;
  @IdColumn() userId!: string;
  /** The SHA-256 of the cookie's value. */
  @TextColumn(64) hash!: string;
  @TimeColumn() expiresAt!: Date;
}

/** An invitation to a workspace or, without a workspace, the right to set a password. Using it deletes it. */
@Entity('one_time_links')
@Index('one_time_links_by_hash', ['hash'], { unique: true })
@Index('one_time_links_by_workspace', ['workspaceId'])
export class OneTimeLink {
  @PrimaryId() id!: string;
  @TextColumn(64) hash!: string;
  @TextColumn(254) email!: string;
  @IdColumn(NULLABLE) workspaceId!: string | null;
  @TextColumn(16, NULLABLE) role!: WorkspaceRole | null;
  /** The person who invited. The invitation holds only while they could still make it. */
  @IdColumn(NULLABLE) inviterId!: string | null;
  @TimeColumn() expiresAt!: Date;
}
