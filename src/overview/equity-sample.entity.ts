import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { PrimaryId } from '../platform/database/columns.js';

/** An account's last known figures within a minute or an hour. */
@Entity('equity_samples')
@Index('equity_samples_by_age', ['stepS', 'beginsAt'])
export class EquitySample {
  @PrimaryId() accountId!: string;
  @PrimaryColumn('int') stepS!: number;
  @PrimaryColumn('datetime') beginsAt!: Date;
  @Column('double') balance!: number;
  @Column('double') equity!: number;
}
