import { Entity } from 'typeorm';
import { CountColumn, PrimaryId } from '../platform/database/columns.js';

/** An account that has left a host which has yet to hear of it. The host is told when it can be reached. */
@Entity('pending_releases')
export class PendingRelease {
  @PrimaryId() hostId!: string;
  @PrimaryId() accountId!: string;
  @CountColumn() generation!: number;
}
