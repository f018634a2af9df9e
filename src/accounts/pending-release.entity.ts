import { Entity } from 'typeorm';
import { CountColumn, PrimaryId } from '../platform/database/columns.js';

/** An account that has left a host while that host could not be reached. The host is told when it is back. */
@Entity('pending_releases')
export class PendingRelease {
  @PrimaryId() hostId!: string;
  @PrimaryId() accountId!: string;
  @CountColumn() generation!: number;
}
