import { Entity, Index } from 'typeorm';
import { CountColumn, NULLABLE, PrimaryId, Sealed, TextColumn, TimeColumn } from '../platform/database/columns.js';

/** A machine that runs terminals. */
@Entity('hosts')
@Index('hosts_by_name', ['name'], { unique: true })
export class Host {
  @PrimaryId() id!: string;
  @TextColumn(80) name!: string;
  @TextColumn(80, NULLABLE) location!: string | null;
  @TextColumn(300) url!: string;
  @Sealed('host secret') @TextColumn(400) sealedSecret!: string;
  @TextColumn(64, NULLABLE) fingerprint!: string | null;
  /** The most MT5 accounts that it takes; null for no limit. Paper accounts cost next to nothing and do not count. */
  @CountColumn(NULLABLE) capacity!: number | null;
  /** While set, it takes no new account. */
  @TimeColumn(NULLABLE) drainingSince!: Date | null;
  @TimeColumn() createdAt!: Date;
}
