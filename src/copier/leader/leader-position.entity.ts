import { Entity, PrimaryColumn } from 'typeorm';
import type { LeaderFill } from '../../execution/instructions/copy.js';
import { LongJsonColumn } from '../../platform/database/columns.js';
import type { Ticket } from '../../trading/records.js';
import type { Levels } from '../../trading/stops.js';
import type { Side } from '../../trading/vocabulary.js';
import type { CopyFilters, Origin } from '../terms.js';

/** Who made a trade on the leader. */
export type Author = Origin | 'copier';

/** Why no follower is offered a fill: it is itself a copy, or it does not pass the filter of this name. */
export type Exclusion = 'is_copy' | keyof CopyFilters;

/** That a follower has been offered some of a position. From then on it is told of every change, up to the close. */
export interface Link {
  /** Of the follower's lane. */
  tag: string;
  /** As the follower's terms were when the link was made. */
  reverse: boolean;
  /** The levels that have changed and are yet to be passed on, by the follower's names for them. */
  owed?: (keyof Levels)[];
  /** What is owed is a stop loss where there was none, which no pacing holds back. */
  firstStop?: true;
}

/** Lots of the leader's, as they are offered to followers. */
export interface Entry {
  kind: 'open' | 'add' | 'align';
  fill: LeaderFill;
  /** The same for one fill whenever it is seen, so that a restored database does not copy it again. */
  fillId?: string;
  madeMs: number;
  enterByMs: number;
}

/** One of the leader's positions, as a copier last saw it. It is stored as JSON, so a field never changes its meaning. */
export interface LeaderPosition extends Levels {
  /** Unlike `identifier`, it is new when a netted position turns round. */
  id: string;
  identifier: Ticket;
  symbol: string;
  side: Side;
  lots: number;
  /** By the broker's clock, when its lots last changed. */
  changedMsc: number;
  /** Of its first fill. */
  author: Author;
  magic: Ticket;
  lastOrder?: Ticket;
  /** Why some of its lots must not be copied. It is then never offered as a whole. */
  excludedAdd?: Exclusion;
  /** By the follower's account. */
  links: Record<string, Link>;
  /** Entries that some followers cannot take before the position has a stop loss. */
  awaitingStop: { entry: Entry; accounts: string[] }[];
}

@Entity('copier_positions')
export class StoredLeaderPosition {
  @PrimaryColumn('varchar', { length: 32 }) copierId!: string;
  @PrimaryColumn('varchar', { length: 40 }) id!: string;
  @LongJsonColumn() position!: LeaderPosition;
}
