import { Entity, PrimaryColumn } from 'typeorm';
import { AmountColumn, IdColumn, NULLABLE, PrimaryId, TimeColumn } from '../../platform/database/columns.js';

/** How much room a hook's log has left for alerts that trade nothing, and how many it has dropped. */
@Entity('log_allowances')
export class LogAllowance {
  @PrimaryId() hookId!: string;
  /** Alerts that are refused on arrival have their own allowance, so that junk cannot push failed deliveries out of the log. */
  @PrimaryColumn('varchar', { length: 8 }) stage!: 'arrival' | 'outcome';
  /** The allowance refills at a steady rate. This is when it will be full again. */
  @TimeColumn() wholeAt!: Date;
  /** The last alert whose outcome has been looked at. */
  @IdColumn(NULLABLE) reviewedTo!: string | null;
  /** A flood could overflow an int. */
  @AmountColumn() dropped!: number;
  @TimeColumn(NULLABLE) lastDroppedAt!: Date | null;
}
