import { Entity, Index, PrimaryColumn } from 'typeorm';
import { IdColumn, JsonColumn, NULLABLE, PrimaryId, TextColumn, TimeColumn } from '../platform/database/columns.js';
import type { CopierRules, FollowerTerms } from './terms.js';

/** Only an `active` one opens. An `ending` one has been deleted, and goes once the leader has closed what was copied. */
export const COPIER_STATES = ['active', 'paused', 'ending'] as const;
export type CopierState = (typeof COPIER_STATES)[number];

/** Copies one account's trades. Whoever changes it, its followers or what it knows of its leader locks this row first. */
@Entity('copiers')
@Index('copiers_by_workspace', ['workspaceId', 'id'])
@Index('copiers_by_leader', ['leaderId'])
export class Copier {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @TextColumn(100) name!: string;
  @IdColumn() leaderId!: string;
  @TextColumn(16) state!: CopierState;
  @JsonColumn() rules!: CopierRules;
  @TimeColumn() createdAt!: Date;
}

@Entity('copier_followers')
@Index('followers_by_account', ['accountId'])
export class Follower {
  @PrimaryColumn('varchar', { length: 32 }) copierId!: string;
  @PrimaryColumn('varchar', { length: 32 }) accountId!: string;
  /** As a copier's. An `ending` follower has been taken off the copier. */
  @TextColumn(16) state!: CopierState;
  @JsonColumn() terms!: FollowerTerms;
  /** When a person confirmed that it may copy, although its limits say that its firm forbids that. */
  @TimeColumn(NULLABLE) confirmedAt!: Date | null;
  /** When it was added or last resumed, or its copier was. What the leader opened before is not copied unless asked for. */
  @TimeColumn() activeSince!: Date;
  @TimeColumn() createdAt!: Date;
}
