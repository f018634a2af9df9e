import { Entity, Index } from 'typeorm';
import type { Instruction } from '../execution/instructions/instruction.js';
import {
  AmountColumn,
  ExactColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';
import type { Actor } from '../platform/principal.js';
import type { InstructionView } from '../trades/instruction.dto.js';
import type { TriggerAction, TriggerWords } from './words.js';

/** `firing` lasts from the moment that its condition was met until its instruction or notice is stored. */
export const TRIGGER_STATES = ['waiting', 'firing', 'fired', 'missed', 'cancelled', 'expired'] as const;
export type TriggerState = (typeof TRIGGER_STATES)[number];

/** Why a trigger was cancelled. Programs act on these, so none is ever renamed. */
export const CANCEL_REASONS = [
  'by_request',
  'group',
  'positions_closed',
  'kill_switch',
  'credential_ended',
  'restored',
] as const;
export type CancelReason = (typeof CANCEL_REASONS)[number];

/** What its instruction has come to. It is kept here, since the instruction may be deleted first. */
export interface TriggerOutcome {
  state: InstructionView['state'];
  reason: string | null;
  message: string;
}

/** A standing instruction on one account: when its condition is met, it acts once. */
@Entity('standing_triggers')
@Index('triggers_by_account', ['accountId', 'id'])
@Index('triggers_once', ['accountId', 'claim'], { unique: true })
@Index('triggers_by_level', ['state', 'watches', 'accountId', 'symbol', 'above', 'below'])
@Index('triggers_by_account_state', ['state', 'accountId', 'makerId', 'workspaceId'])
@Index('triggers_by_group', ['accountId', 'groupKey', 'metAt'])
@Index('triggers_due', ['dueAt'])
@Index('triggers_ended', ['endedAt'])
export class Trigger {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @IdColumn() accountId!: string;
  @TextColumn(16) makerKind!: Actor['kind'];
  @TextColumn(64) makerId!: string;
  /** A hash of its maker and idempotency key. */
  @TextColumn(64, NULLABLE) claim!: string | null;
  @JsonColumn() words!: TriggerWords;
  /** A hash of the group's name in lower case. */
  @TextColumn(64, NULLABLE) groupKey!: string | null;

  @TextColumn(8) watches!: 'price' | 'profit' | 'time';
  /** The broker's name. Null for a time, and for the profit of the whole account. */
  @ExactColumn(256, NULLABLE) symbol!: string | null;
  /** It is met at this value or beyond. A price or a profit has one of the two. */
  @AmountColumn(NULLABLE) above!: number | null;
  @AmountColumn(NULLABLE) below!: number | null;
  @TimeColumn(NULLABLE) firesAt!: Date | null;

  @TextColumn(16) action!: TriggerAction;
  /** Null for `notify`. */
  @JsonColumn(NULLABLE) instruction!: Instruction | null;

  @TextColumn(16) state!: TriggerState;
  @TextColumn(32, NULLABLE) reason!: CancelReason | null;
  /** When its condition was met or found to be, and the price or profit then. */
  @TimeColumn(NULLABLE) metAt!: Date | null;
  @AmountColumn(NULLABLE) metValue!: number | null;
  @IdColumn(NULLABLE) instructionId!: string | null;
  @JsonColumn(NULLABLE) outcome!: TriggerOutcome | null;

  @TimeColumn() createdAt!: Date;
  @TimeColumn() expiresAt!: Date;
  /** While it waits: its time or its expiry. After that: when to give the instruction or notice that it still owes. */
  @TimeColumn(NULLABLE) dueAt!: Date | null;
  @TimeColumn(NULLABLE) endedAt!: Date | null;
}
