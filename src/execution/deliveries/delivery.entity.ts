import { Entity, Index } from 'typeorm';
import {
  CountColumn,
  IdColumn,
  JsonColumn,
  LongJsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../../platform/database/columns.js';
import type { DeliveryJob } from '../instructions/job.js';
import type { DeliveryReason } from '../instructions/reasons.js';
import type { Progress } from './progress.js';

export const DELIVERY_STATES = [
  'queued',
  'running',
  'unknown',
  'done',
  'nothing_to_do',
  'refused',
  'failed',
  'partial',
] as const;
export type DeliveryState = (typeof DELIVERY_STATES)[number];

/** What a delivery does next. */
export type Phase = 'exit' | 'entry' | 'protect' | 'modify' | 'kill';

interface TraceLine {
  /** ISO, UTC. */
  at: string;
  text: string;
}

/** One instruction on one account, from its arrival to its outcome. */
@Entity('deliveries')
@Index('deliveries_by_instruction', ['instructionId'])
@Index('deliveries_by_owner', ['ownerId', 'accountId', 'instructionId'])
@Index('deliveries_by_reason', ['ownerId', 'reason', 'instructionId'])
@Index('deliveries_by_state', ['ownerId', 'state', 'instructionId'])
@Index('deliveries_due', ['dueAt'])
@Index('deliveries_in_line', ['accountId', 'dueAt'])
export class Delivery {
  @PrimaryId() id!: string;
  @IdColumn() instructionId!: string;
  @IdColumn() ownerId!: string;
  @IdColumn() accountId!: string;
  @JsonColumn() job!: DeliveryJob;

  @TextColumn(16) state!: DeliveryState;
  @TextColumn(32, NULLABLE) reason!: DeliveryReason | null;
  @TextColumn(1000, NULLABLE) message!: string | null;
  @LongJsonColumn() progress!: Progress;
  @JsonColumn() trace!: TraceLine[];
  /** Every change is a compare-and-set on this, since any job can run twice. */
  @CountColumn() version!: number;

  /** A dry run goes through all of its phases in one run. */
  @TextColumn(8) phase!: Phase | 'dry';
  /** Which later entries wait for it while it is unfinished. */
  @TextColumn(8) holds!: 'account' | 'symbol' | 'lane';
  /** With `ticker`, the lanes that it is about. Null stands for all. */
  @TextColumn(16, NULLABLE) tag!: string | null;
  @TextColumn(128, NULLABLE) ticker!: string | null;
  @TimeColumn() enterBy!: Date;

  @TimeColumn() createdAt!: Date;
  /** When to take it up next. Null once it is finished. */
  @TimeColumn(NULLABLE) dueAt!: Date | null;
  @TimeColumn(NULLABLE) finishedAt!: Date | null;
}
