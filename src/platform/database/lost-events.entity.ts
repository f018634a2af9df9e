import { Entity, PrimaryColumn } from 'typeorm';
import { AmountColumn } from './columns.js';

/** One row, which counts the times that a process could not pass its events on through Redis. */
@Entity('lost_events')
export class LostEvents {
  @PrimaryColumn('int') id!: number;
  @AmountColumn() total!: number;
}
