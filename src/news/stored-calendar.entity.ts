import { Entity } from 'typeorm';
import { CountColumn, JsonColumn, LongJsonColumn, NULLABLE, PrimaryId } from '../platform/database/columns.js';
import type { FeedState, NewsEvent, Span } from './calendar.js';

/** The id of the row that holds the feed's events, which all workspaces share. */
export const FEED = 'feed';

/** A calendar is one row, because it is always read whole, and a change must show whole or not at all. */
@Entity('news_calendars')
export class StoredCalendar {
  /** A workspace's id, or `FEED`. */
  @PrimaryId() id!: string;
  /** Rises with each change, so that a process can check its copy without reading the events. */
  @CountColumn() revision!: number;
  @LongJsonColumn() events!: NewsEvent[];
  @JsonColumn() complete!: Span[];
  @JsonColumn(NULLABLE) feed!: FeedState | null;
}

export type Contents = Omit<StoredCalendar, 'id' | 'revision'>;
