import { Entity, Index, PrimaryColumn } from 'typeorm';
import {
  CountColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../../platform/database/columns.js';
import type { Order, Ticket } from '../../trading/records.js';
import type { WindowRule } from '../../trading/vocabulary.js';

export type PullState =
  /** Stored before it is cancelled. It may still be at the broker, or may have filled. */
  | 'pulling'
  /** The broker's history shows that Fillgate's cancel removed it. */
  | 'off'
  /** The request of the present attempt has been cleared to go out, so only its outcome can end this state. */
  | 'returning'
  /** It was in a backup that has been restored, so what became of it is not known. The owner has yet to be told. */
  | 'restored'
  | 'back'
  /** It does not come back. */
  | 'ended';

/** A pending order that is taken off the broker for a closed window, to be placed again after it. */
@Entity('pulled_orders')
@Index('pulled_orders_unended', ['endedAt', 'accountId'])
export class PulledOrder {
  @PrimaryId() accountId!: string;
  @PrimaryColumn('varchar', { length: 20 }) ticket!: Ticket;
  @TextColumn(16) state!: PullState;
  /** Every change is a compare-and-set on this. */
  @CountColumn() version!: number;
  /** As it was listed. From `off` on, as the history has it, which includes a last change or partial fill. */
  @JsonColumn() terms!: Order;
  @TextColumn(32) closedBy!: WindowRule;
  /** The account's `killEpoch` when it was pulled. It does not come back once that has changed. */
  @CountColumn() epoch!: number;
  @TimeColumn() pulledAt!: Date;
  /** When it is due back, as last worked out. */
  @TimeColumn() backAt!: Date;
  /** The number in the key of the request that puts it back. It rises only once that request is known to have failed. */
  @CountColumn() attempt!: number;
  /** The failed attempts that a closed market does not account for. */
  @CountColumn() setbacks!: number;
  @TimeColumn(NULLABLE) retryAt!: Date | null;
  @TextColumn(20, NULLABLE) newTicket!: Ticket | null;
  /** The request that cancelled it while it was off the broker. */
  @IdColumn(NULLABLE) cancelledBy!: string | null;
  /** Set for `back` and `ended`. */
  @TimeColumn(NULLABLE) endedAt!: Date | null;
}
