import { Entity, PrimaryColumn } from 'typeorm';
import {
  AmountColumn,
  ExactColumn,
  JsonColumn,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../../platform/database/columns.js';
import type { ExitRules } from '../../trading/exit-rules.js';
import type { Side } from '../../trading/vocabulary.js';
import type { Owner } from '../instructions/owner.js';

/** The rules by which Fillgate moves a position's stop and closes it. It lasts until the position has closed. */
@Entity('exit_plans')
export class ExitPlan {
  @PrimaryId() accountId!: string;
  /** The idempotency key of an entry, or the identifier of a position. */
  @PrimaryColumn('varchar', { length: 128 }) target!: string;
  /** The plan of an `entry` waits for the fill. In a netted position it covers only the lots of that entry's lane. */
  @TextColumn(8) attachedTo!: 'entry' | 'position';
  @JsonColumn() owner!: Owner;
  @ExactColumn(256) symbol!: string;
  @TextColumn(4) side!: Side;
  @AmountColumn() pipSize!: number;
  @JsonColumn() rules!: ExitRules;
  @TimeColumn() createdAt!: Date;
}
