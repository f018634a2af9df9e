import { Column, Entity } from 'typeorm';
import { PrimaryId, TimeColumn } from '../../platform/database/columns.js';

/** One fact from the database that a restore is replacing. The table is empty at all other times. */
@Entity('carry_overs')
export class CarryOver {
  /** Of an account, a key, a connection or a hook. */
  @PrimaryId() id!: string;
  @Column('text') fact!: string;
  @TimeColumn() notedAt!: Date;
}
