import { Entity } from 'typeorm';
import { AmountColumn, LongJsonColumn, PrimaryId } from '../../platform/database/columns.js';
import type { Remedy } from './manual-response.js';
import type { Seen } from './seen-trades.js';

export interface WatchedTrades {
  /** What has been judged, or was open when the limits were set. */
  seen: Seen;
  /** Every change before this time is in `seen`. */
  seenAtMs: number;
  remedies: Remedy[];
  /** The entries that were made in MT5 on the latest day that had any. */
  entries: { dayStartMs: number; count: number };
}

/** How far the trades made in MT5 have been judged, since the account's limits were last changed. */
@Entity('manual_records')
export class ManualRecord {
  @PrimaryId() accountId!: string;
  /** Rises with each write. It begins at the time in milliseconds, so that a new record repeats none of an old one's. */
  @AmountColumn() turn!: number;
  @LongJsonColumn() watched!: WatchedTrades;
}
