import { Entity, Index } from 'typeorm';
import { FlagColumn, IdColumn, NULLABLE, PrimaryId, TextColumn, TimeColumn } from './database/columns.js';

export const NOTICE_KINDS = [
  'request_unknown',
  'request_presumed',
  'request_corrected',
  'request_needs_person',
  'sweep_held_up',
  'exit_held_up',
  'stops_not_set',
  'alert_refused',
  'alerts_missed',
  'delivery_failed',
  'hook_suspended',
  'limit_near',
  'limit_breached',
  'kill_switch',
  'approval_wanted',
  'terminal_down',
  'terminal_back',
  'trading_blocked',
  'trading_back',
  'disk_trouble',
  'disk_back',
  'fill',
] as const;
export type NoticeKind = (typeof NOTICE_KINDS)[number];

/** Something that a workspace's owner has to know. */
@Entity('notices')
@Index('notices_by_workspace', ['workspaceId', 'id'])
@Index('notices_to_dispatch', ['dispatched'])
@Index('notices_once', ['kind', 'subject'], { unique: true })
export class Notice {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @IdColumn(NULLABLE) accountId!: string | null;
  @TextColumn(40) kind!: NoticeKind;
  /** What it is about, such as a request's id. Each subject gets one notice of a kind. */
  @TextColumn(100) subject!: string;
  @TextColumn(1000) message!: string;
  /** Whether it has been put in the outbox of every channel that wants it. */
  @FlagColumn() dispatched!: boolean;
  @TimeColumn() createdAt!: Date;
}
