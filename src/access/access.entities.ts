import { Entity, Index } from 'typeorm';
import {
  CountColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';
import type { Scope, WorkspaceRole } from '../platform/principal.js';

@Entity('users')
@Index('users_by_email', ['email'], { unique: true })
export class User {
  @PrimaryId() id!: string;
  /** In lower case. */
  @TextColumn(254) email!: string;
  /** Argon2id. Null until a one-time link has set a password. */
  @TextColumn(200, NULLABLE) passwordHash!: string | null;
  @TextColumn(200, NULLABLE) sealedTotp!: string | null;
  /** Signing in takes a code from then on. */
  @TimeColumn(NULLABLE) totpSince!: Date | null;
  /** The half minute of the last code that was used. */
  @CountColumn(NULLABLE) totpStep!: number | null;
  @TimeColumn(NULLABLE) operatorSince!: Date | null;
  @TimeColumn() createdAt!: Date;
}

@Entity('workspaces')
export class Workspace {
  @PrimaryId() id!: string;
  @TextColumn(80) name!: string;
  @TimeColumn() createdAt!: Date;
}

@Entity('memberships')
@Index('memberships_by_user', ['userId'])
export class Membership {
  @PrimaryId() workspaceId!: string;
  @PrimaryId() userId!: string;
  @TextColumn(16) role!: WorkspaceRole;
  @TimeColumn() createdAt!: Date;
}

@Entity('api_keys')
@Index('api_keys_by_hash', ['hash'], { unique: true })
@Index('api_keys_by_workspace', ['workspaceId'])
export class ApiKey {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  /** Its holder. A key never does more than they may, and is revoked when they leave the workspace. */
  @IdColumn() userId!: string;
  @TextColumn(80) name!: string;
  /** SHA-256 is enough: a key is 256 random bits, so there is nothing to guess. */
  @TextColumn(64) hash!: string;
  /** The key's last characters, to tell keys apart by. */
  @TextColumn(4) ending!: string;
  @JsonColumn() scopes!: Scope[];
  @TimeColumn() createdAt!: Date;
  @TimeColumn(NULLABLE) expiresAt!: Date | null;
  @TimeColumn(NULLABLE) revokedAt!: Date | null;
  /** To the minute. */
  @TimeColumn(NULLABLE) lastUsedAt!: Date | null;
}
