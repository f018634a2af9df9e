import { Entity, Index } from 'typeorm';
import {
  CountColumn,
  IdColumn,
  LongJsonColumn,
  NULLABLE,
  PrimaryId,
  TimeColumn,
} from '../../platform/database/columns.js';
import type { Book } from './lanes.js';

/** All that hooks own on one account. It is one row, so that one compare-and-set keeps its lanes apart. */
@Entity('lane_books')
@Index('lane_books_by_workspace', ['workspaceId'])
@Index('lane_books_to_look_at', ['lookAt'])
export class StoredBook {
  @PrimaryId() accountId!: string;
  @IdColumn() workspaceId!: string;
  @LongJsonColumn() book!: Book;
  @CountColumn() version!: number;
  /** When its oldest holding was made. Requests since then are kept, as the lanes are worked out from them. */
  @TimeColumn(NULLABLE) openSince!: Date | null;
  /** When the watcher is to look at it next. Null while it holds nothing. */
  @TimeColumn(NULLABLE) lookAt!: Date | null;
}
