import { Column, Entity, Index } from 'typeorm';
import { IdColumn, JsonColumn, NULLABLE, PrimaryId, TextColumn, TimeColumn } from '../../platform/database/columns.js';
import type { Message } from '../messages/message.js';

export const ALERT_STATES = ['accepted', 'refused', 'paused', 'test'] as const;
type AlertState = (typeof ALERT_STATES)[number];

export const ALERT_REASONS = ['invalid', 'duplicate', 'conflict', 'stale'] as const;
type AlertReason = (typeof ALERT_REASONS)[number];

export const ALERT_SOURCES = ['url', 'test', 'resend'] as const;

/** A message that reached a hook, and what intake made of it. What it did on each account is in its deliveries. */
@Entity('alerts')
@Index('alerts_once', ['hookId', 'claim'], { unique: true })
@Index('alerts_by_hook', ['hookId', 'id'])
@Index('alerts_by_state', ['hookId', 'state', 'id'])
@Index('alerts_by_reason', ['hookId', 'reason', 'id'])
@Index('alerts_by_ticker', ['hookId', 'ticker', 'id'])
@Index('alerts_by_original', ['originalId', 'source'])
export class Alert {
  /** Within a hook, ids rise in the order of their commits. */
  @PrimaryId() id!: string;
  @IdColumn() hookId!: string;
  @TextColumn(8) source!: (typeof ALERT_SOURCES)[number];
  @TextColumn(16) state!: AlertState;
  @TextColumn(32, NULLABLE) reason!: AlertReason | null;
  @TextColumn(1000, NULLABLE) message!: string | null;

  /** The body as it came, less any secret. */
  @Column('text') raw!: string;
  /** Null if it could not be read. */
  @JsonColumn(NULLABLE) parsed!: Message | null;
  /** With `ticker`, the lanes that it is about. Null stands for all. */
  @TextColumn(16, NULLABLE) tag!: string | null;
  @TextColumn(128, NULLABLE) ticker!: string | null;

  /** The hash of the event id or the resend key that it used up. */
  @TextColumn(64, NULLABLE) claim!: string | null;
  /** Equal for two that say the same. */
  @TextColumn(64, NULLABLE) digest!: string | null;
  /** The alert that it repeats, conflicts with or sends again. */
  @IdColumn(NULLABLE) originalId!: string | null;
  @TimeColumn() receivedAt!: Date;
}
