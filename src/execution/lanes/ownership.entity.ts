import { Entity, Index } from 'typeorm';
import {
  CountColumn,
  IdColumn,
  LongJsonColumn,
  NULLABLE,
  PrimaryId,
  TimeColumn,
} from '../../platform/database/columns.js';
import type { Ownership } from './ownership.js';

/** An account's lanes. Rules span lanes, so they share one row, which one compare-and-set can guard. */
@Entity('lane_books')
@Index('lane_books_by_workspace', ['workspaceId'])
@Index('lane_books_to_look_at', ['lookAt'])
export class StoredOwnership {
  @PrimaryId() accountId!: string;
  @IdColumn() workspaceId!: string;
  @LongJsonColumn() ownership!: Ownership;
  @CountColumn() version!: number;
  /** When its oldest holding was made. Requests since then are kept, as the lanes are worked out from them. */
  @TimeColumn(NULLABLE) openSince!: Date | null;
  /** When `LaneUpkeep` is to compare it with the terminal next. Null while it holds nothing. */
  @TimeColumn(NULLABLE) lookAt!: Date | null;
}
