import { Entity, Index, PrimaryColumn } from 'typeorm';
import type { Opened } from '../execution/deliveries/progress.js';
import type { Instruction } from '../execution/instructions/instruction.js';
import type { Owner } from '../execution/instructions/owner.js';
import type { Verdict } from '../execution/instructions/reasons.js';
import {
  FlagColumn,
  IdColumn,
  JsonColumn,
  LongJsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';

export const MAX_NOTE_LENGTH = 500;

/** The ways in which an entry that waited for approval can end without being sent. */
export const WITHDRAWALS = ['declined', 'not_approved', 'kill_switch_engaged', 'credential_revoked'] as const;
export type Withdrawal = (typeof WITHDRAWALS)[number];

/** What a person is shown of one account: what a dry run would open there, or why it would not. */
export interface Proposal {
  account: string;
  /** The account's `killEpoch` then. A later one means that its kill switch has been engaged since. */
  epoch: number;
  opened?: Opened;
  refusal?: Verdict;
}

/** One call that a credential made, or one firing of its trigger. Its outcome on each account is in a delivery. */
@Entity('instructions')
@Index('instructions_awaiting', ['stage', 'workspaceId'])
export class StoredInstruction {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @JsonColumn() maker!: Owner;
  /** The trigger that fired it. */
  @IdColumn(NULLABLE) triggerId!: string | null;
  /** Ids, in the order in which they were given. */
  @JsonColumn() accounts!: string[];
  /** As its maker said it. */
  @JsonColumn() words!: object;
  /** Of the words and the accounts. It tells a retry from another call with the same key. */
  @TextColumn(64) fingerprint!: string;
  /** Of its idempotency key. Null for a dry run, which uses up none. */
  @TextColumn(64, NULLABLE) keyHash!: string | null;
  @JsonColumn() instruction!: Instruction;
  @TextColumn(MAX_NOTE_LENGTH, NULLABLE) note!: string | null;
  @FlagColumn() dry!: boolean;

  /** It has deliveries only once it is `submitted`. */
  @TextColumn(24) stage!: 'awaiting' | 'submitted' | Withdrawal;
  /** Empty unless it had to wait for a person. */
  @LongJsonColumn() proposals!: Proposal[];
  @TimeColumn(NULLABLE) approveBy!: Date | null;
  @TimeColumn() createdAt!: Date;
  /** When its wait for a person ended. */
  @TimeColumn(NULLABLE) endedAt!: Date | null;
}

/** An idempotency key is unique on each account, whoever gives it. */
@Entity('instruction_keys')
@Index('instruction_keys_by_instruction', ['instructionId'])
export class InstructionKey {
  @PrimaryId() accountId!: string;
  @PrimaryColumn('varchar', { length: 64 }) keyHash!: string;
  @IdColumn() instructionId!: string;
}
