import { Entity, PrimaryColumn } from 'typeorm';
import { PrimaryId, TimeColumn } from '../platform/database/columns.js';

/** How far one consumer of the feed has got in one account's deals. */
@Entity('deal_cursors')
export class DealCursor {
  @PrimaryId() accountId!: string;
  @PrimaryColumn('varchar', { length: 32 }) consumer!: string;
  /** The consumer has been handed every deal that was in the terminal's history by then. */
  @TimeColumn() handledAt!: Date;
}
