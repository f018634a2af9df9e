import { Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../platform/database/columns.js';

/** One row: the last moment at which some node could take an alert, by MySQL's clock, which all nodes share. */
@Entity('intake_uptime')
export class IntakeUptime {
  @PrimaryColumn('int') id!: number;
  @TimeColumn() upAt!: Date;
}
