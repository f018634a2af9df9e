import { Entity, Index } from 'typeorm';
import { IdColumn, NULLABLE, PrimaryId, TextColumn, TimeColumn } from './database/columns.js';

export const NOTICE_KINDS = [
  'request_presumed',
  'request_corrected',
  'request_needs_person',
  'sweep_held_up',
  'exit_held_up',
  'stops_not_set',
  'alert_refused',
  'delivery_failed',
] as const;
export type NoticeKind = (typeof NOTICE_KINDS)[number];

/** Something that a workspace's owner has to know. */
@Entity('notices')
@Index('notices_by_workspace', ['workspaceId', 'id'])
@Index('notices_once', ['kind', 'subject'], { unique: true })
export class Notice {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @IdColumn(NULLABLE) accountId!: string | null;
  @TextColumn(40) kind!: NoticeKind;
  /** What it is about, such as a request's id. Each subject gets one notice of a kind. */
  @TextColumn(100) subject!: string;
  @TextColumn(1000) message!: string;
  @TimeColumn() createdAt!: Date;
}
