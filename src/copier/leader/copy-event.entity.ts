import { Entity, Index } from 'typeorm';
import { IdColumn, JsonColumn, PrimaryId, TextColumn, TimeColumn } from '../../platform/database/columns.js';
import type { Ticket } from '../../trading/records.js';
import type { Levels } from '../../trading/stops.js';
import type { Side } from '../../trading/vocabulary.js';
import type { Author, Exclusion } from './leader-position.entity.js';

/** All are the leader's doing but the last two: someone asked for what is open, or had the copies closed. */
export const COPY_EVENT_KINDS = ['open', 'add', 'reduce', 'close', 'levels', 'align', 'ending'] as const;
export type CopyEventKind = (typeof COPY_EVENT_KINDS)[number];

/** Why one follower is not offered a fill. After `awaits_stop` a later event offers it. */
export type Skip = 'before_start' | 'paused' | 'awaits_stop' | 'too_many';

/** The levels are the position's. It is stored as JSON, so a field never changes its meaning. */
export interface CopyEventFacts extends Levels {
  identifier: Ticket;
  symbol: string;
  side: Side;
  /** Those that were opened or closed. Otherwise the position's. */
  lots: number;
  /** Left out where no deal says it. */
  price?: number;
  author?: Author;
  excluded?: Exclusion;
  /** By the follower's account. */
  skips?: Record<string, Skip>;
  /** It repeats an earlier event, for the followers that waited for a stop loss. */
  afterWait?: true;
}

/** A line of a copier's log. Its id is the instruction id of the deliveries that followed from it. */
@Entity('copier_events')
@Index('copier_events_by_copier', ['copierId', 'id'])
@Index('copier_events_by_position', ['copierId', 'positionId', 'id'])
export class CopyEvent {
  @PrimaryId() id!: string;
  @IdColumn() copierId!: string;
  @TextColumn(40) positionId!: string;
  @TextColumn(8) kind!: CopyEventKind;
  @JsonColumn() facts!: CopyEventFacts;
  /** When the leader did it, or else when it was seen. */
  @TimeColumn() madeAt!: Date;
}
