import { Column, Entity, Index } from 'typeorm';
import { ExactColumn, IdColumn, NULLABLE, PrimaryId, TextColumn, TimeColumn } from '../../platform/database/columns.js';

/**
 * One call of `close_positions`. It records what was open then, so that a retry closes nothing that was opened since.
 */
@Entity('close_batches')
@Index('close_batches_by_key', ['accountId', 'idempotencyKey'], { unique: true })
export class CloseBatch {
  @PrimaryId() id!: string;
  @IdColumn() accountId!: string;
  @ExactColumn(128, NULLABLE) idempotencyKey!: string | null;
  @TextColumn(64) fingerprint!: string;
  /** `p<identifier>:<side>=<lots>` for a position, `o<ticket>` for an order and a request's id for an unlisted one, separated by spaces. */
  @Column('mediumtext') targets!: string;
  @TimeColumn() createdAt!: Date;
  /** Null while a retry may have requests left to make. */
  @TimeColumn(NULLABLE) finishedAt!: Date | null;
}
