import { Entity, PrimaryGeneratedColumn } from 'typeorm';
import { NULLABLE, TimeColumn } from './columns.js';

/** A run of `fillgate restore`. No backup holds these rows, and no restore replaces them. */
@Entity('restores')
export class Restore {
  @PrimaryGeneratedColumn() number!: number;
  @TimeColumn() startedAt!: Date;
  @TimeColumn(NULLABLE) finishedAt!: Date | null;
}
