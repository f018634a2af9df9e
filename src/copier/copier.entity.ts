import { Entity, Index, PrimaryColumn } from 'typeorm';
import {
  CountColumn,
  FlagColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';
import type { CopierRules, FollowerTerms, Objection } from './terms.js';

/** Only an `active` one opens. An `ending` one has been deleted, and goes once the leader has closed what was copied. */
export const COPIER_STATES = ['active', 'paused', 'ending'] as const;
export type CopierState = (typeof COPIER_STATES)[number];

/** Copies one account's trades. Whoever changes it, its followers or what it knows of its leader counts up `revision`. */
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
  /** The keys, apps and people that made or widened it. It is suspended when one of them loses the right to. */
  @JsonColumn() makers!: string[];
  /** Why it was paused, if only a person may resume it. */
  @TextColumn(500, NULLABLE) suspension!: string | null;
  @CountColumn() revision!: number;
  /** Of its log. Followers go by the order of these ids, so the next one is higher whatever a worker's clock says. */
  @IdColumn(NULLABLE) lastEventId!: string | null;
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
  /** What a person has confirmed that it may copy in spite of. */
  @JsonColumn() confirmed!: Objection[];
  /** It is yet to be offered what the leader had open when it was added. */
  @FlagColumn() copiesOpen!: boolean;
  /** When it was added or last resumed, or its copier was. What the leader opened before is not copied unless asked for. */
  @TimeColumn() activeSince!: Date;
  @TimeColumn() createdAt!: Date;
}
