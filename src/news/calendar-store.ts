import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../platform/database/database.js';
import { StoredCalendar, type Contents } from './stored-calendar.entity.js';

@Injectable()
export class CalendarStore {
  constructor(private readonly db: Database) {}

  find(id: string): Promise<StoredCalendar | null> {
    return this.db.repository(StoredCalendar).findOneBy({ id });
  }

  async revisions(ids: readonly string[]): Promise<Map<string, number>> {
    const rows = await this.db.query<Pick<StoredCalendar, 'id' | 'revision'>>(
      'SELECT id, revision FROM news_calendars WHERE id IN (?)',
      [ids],
    );
    return new Map(rows.map(({ id, revision }) => [id, revision]));
  }

  /** Changes of one calendar take turns. Whoever commits the transaction then publishes `NEWS_CHANGED`. */
  async change<Changed extends Partial<Contents>>(
    manager: EntityManager,
    id: string,
    change: (before: Contents) => Changed,
  ): Promise<Changed> {
    await manager.query(
      `INSERT INTO news_calendars SET id = ?, revision = 1, events = '[]', complete = '[]'
       ON DUPLICATE KEY UPDATE revision = revision + 1`,
      [id],
    );
    const before = await manager.findOneByOrFail(StoredCalendar, { id });
    const changed = change(before);
    const { events = before.events, complete = before.complete, feed = before.feed } = changed;
    await manager.update(StoredCalendar, { id }, { events, complete, feed });
    return changed;
  }
}
