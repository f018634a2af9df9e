import { Column, Entity, Index } from 'typeorm';
import {
  CountColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  Sealed,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';
import type { Budget, WorkspaceRole } from '../platform/principal.js';
import type { Toolset } from '../wording/toolsets.js';

@Entity('users')
@Index('users_by_email', ['email'], { unique: true })
export class User {
  @PrimaryId() id!: string;
  /** In lower case. */
  @TextColumn(254) email!: string;
  /** Argon2id. Null until a one-time link has set a password. */
  @TextColumn(200, NULLABLE) passwordHash!: string | null;
  /** When a password that they had was last voided. */
  @TimeColumn(NULLABLE) passwordResetAt!: Date | null;
  @Sealed('authenticator secret') @TextColumn(200, NULLABLE) sealedTotp!: string | null;
  /** When the authenticator app was turned on. From then on, signing in takes a code. */
  @TimeColumn(NULLABLE) totpSince!: Date | null;
  /** The 30-second step of the last code that was used, so that no code works twice. */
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
  /** The key's owner. It never does more than they may, and is revoked when they leave the workspace. */
  @IdColumn() userId!: string;
  @TextColumn(80) name!: string;
  /** SHA-256 is enough: a key is 256 random bits, so there is nothing to guess. */
  @TextColumn(64) hash!: string;
  /** The key's last characters, to tell keys apart by. */
  @TextColumn(4) ending!: string;
  @JsonColumn() scopes!: string[];
  /** Null for all of the workspace's, those to come too. */
  @JsonColumn(NULLABLE) accounts!: string[] | null;
  @Column('boolean', { default: false }) paperOnly!: boolean;
  @JsonColumn(NULLABLE) budget!: Budget | null;
  /** Null for every tool. */
  @JsonColumn(NULLABLE) toolsets!: Toolset[] | null;
  @TimeColumn() createdAt!: Date;
  @TimeColumn(NULLABLE) expiresAt!: Date | null;
  @TimeColumn(NULLABLE) revokedAt!: Date | null;
  /** To the minute. */
  @TimeColumn(NULLABLE) lastUsedAt!: Date | null;
}

/** For a program or a model that helps to run the instance. It belongs to no workspace. */
@Entity('operator_keys')
@Index('operator_keys_by_hash', ['hash'], { unique: true })
export class OperatorKey {
  @PrimaryId() id!: string;
  /** Who made it. It is revoked when they stop being an operator. */
  @IdColumn() userId!: string;
  @TextColumn(80) name!: string;
  @TextColumn(64) hash!: string;
  @TextColumn(4) ending!: string;
  @JsonColumn() scopes!: string[];
  @TimeColumn() createdAt!: Date;
  @TimeColumn(NULLABLE) expiresAt!: Date | null;
  @TimeColumn(NULLABLE) revokedAt!: Date | null;
  @TimeColumn(NULLABLE) lastUsedAt!: Date | null;
}

/** A person's consent to an app. It is also the OAuth grant that the app's tokens name. */
@Entity('connections')
@Index('connections_by_user', ['userId'])
export class Connection {
  @PrimaryId() id!: string;
  @IdColumn() userId!: string;
  /** What the app calls itself. Nobody has checked that. */
  @TextColumn(80) app!: string;
  @TextColumn(255) redirectHost!: string;
  /** Null for every tool. */
  @JsonColumn(NULLABLE) toolsets!: Toolset[] | null;
  @TimeColumn() createdAt!: Date;
  @TimeColumn(NULLABLE) lastUsedAt!: Date | null;
}

/** What a connection may do in one workspace. One that has none left is revoked. */
@Entity('connection_grants')
@Index('connection_grants_by_workspace', ['workspaceId', 'userId'])
export class ConnectionGrant {
  @PrimaryId() connectionId!: string;
  @PrimaryId() workspaceId!: string;
  @IdColumn() userId!: string;
  @JsonColumn() scopes!: string[];
  @JsonColumn(NULLABLE) accounts!: string[] | null;
  @Column('boolean', { default: false }) paperOnly!: boolean;
  @JsonColumn(NULLABLE) budget!: Budget | null;
}
