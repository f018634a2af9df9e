import { Entity } from 'typeorm';
import { IdColumn, LongJsonColumn, NULLABLE, PrimaryId, TimeColumn } from '../../platform/database/columns.js';
import type { AlignmentOrder, AlignmentView } from './alignment.dto.js';

/** An order as its preview showed it. It is stored as JSON, so a field never changes its meaning. */
export interface ReviewedOrder extends Omit<AlignmentOrder, 'state' | 'reason' | 'message'> {
  /** Stands for all that the order was worked out from, but for prices, funds and the stop loss. */
  basis: string;
  /** Once it has been sent. */
  delivery?: { id: string; event: string };
}

/** The preview of an alignment. Its id is also the instruction id of its dry runs. */
@Entity('copier_reviews')
export class Review {
  @PrimaryId() id!: string;
  @IdColumn() copierId!: string;
  @LongJsonColumn() orders!: ReviewedOrder[];
  @LongJsonColumn() leftAlone!: AlignmentView['left'];
  @TimeColumn() expiresAt!: Date;
  @TimeColumn(NULLABLE) sentAt!: Date | null;
}
