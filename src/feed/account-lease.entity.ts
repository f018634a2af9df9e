import { Entity } from 'typeorm';
import { PrimaryId, TextColumn, TimeColumn } from '../platform/database/columns.js';

/** Which worker follows an account. It only saves work: two at once do no harm. */
@Entity('watcher_leases')
export class AccountLease {
  @PrimaryId() accountId!: string;
  @TextColumn(36) holder!: string;
  @TimeColumn() expiresAt!: Date;
}
