import { Entity, Index } from 'typeorm';
import {
  CountColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  Sealed,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';
import type { SummarySchedule } from './daily/schedule.js';
import type { NoticeEvent } from './message.js';
import type { ChannelTopic } from './topics.js';

export const CHANNEL_KINDS = ['telegram', 'email', 'webhook'] as const;

/** Where a workspace's notices are sent. */
@Entity('channels')
@Index('channels_by_workspace', ['workspaceId'])
export class Channel {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @TextColumn(80) name!: string;
  @TextColumn(16) kind!: (typeof CHANNEL_KINDS)[number];
  /** The part of its address that can be shown: a chat, a mailbox, or a URL's host. */
  @TextColumn(255) shownAs!: string;
  /** A `ChannelAddress`, as encrypted JSON. A webhook's URL can itself be a secret. */
  @Sealed('notification address') @TextColumn(4000) sealedAddress!: string;
  @JsonColumn() topics!: ChannelTopic[];
  /** When fills were last turned on, if that was after the channel was added. No earlier fill is sent. */
  @TimeColumn(NULLABLE) fillsSince!: Date | null;
  /** Null while it gets no daily summary. */
  @JsonColumn(NULLABLE) summary!: SummarySchedule | null;
  /** Where its next summary begins. It stays while summaries are off, so that no trade is told twice. */
  @TimeColumn(NULLABLE) summaryFrom!: Date | null;
  @TimeColumn(NULLABLE) summaryEndsAt!: Date | null;
  /**
   * Nothing is sent before this time. It is moved on while a worker is sending, after a failure, and after each
   * message, so that a burst of notices goes out as one.
   */
  @TimeColumn() dueAt!: Date;
  /** How many sends in a row have failed. */
  @CountColumn() failures!: number;
  @TextColumn(200, NULLABLE) lastError!: string | null;
  @TimeColumn(NULLABLE) lastSentAt!: Date | null;
  @TimeColumn() createdAt!: Date;
}

/** A notice or a daily summary that a channel has yet to get. */
@Entity('outbox')
export class OutboxItem {
  @PrimaryId() channelId!: string;
  @PrimaryId() noticeId!: string;
  /** Set at the first try, so that every retry is the same message under the same id. */
  @IdColumn(NULLABLE) messageId!: string | null;
  /** A daily summary is for this channel alone, so it is kept here, and is a message of its own. */
  @JsonColumn(NULLABLE) summary!: NoticeEvent | null;
}
