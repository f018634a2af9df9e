import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../platform/database/columns.js';

/** One fact from the database that a restore is replacing. The table is empty at all other times. */
@Entity('carry_overs')
export class CarryOver {
  @PrimaryColumn('varchar', { length: 32 }) kind!: string;
  /**
   * The id of an account, a key, a connection or a hook. For a grant, the connection's id followed by the workspace's.
   */
  @PrimaryColumn('varchar', { length: 64 }) id!: string;
  @Column('text') fact!: string;
  @TimeColumn() notedAt!: Date;
}
