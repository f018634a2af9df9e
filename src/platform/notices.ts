import { Inject, Injectable } from '@nestjs/common';
import { In, LessThan } from 'typeorm';
import { Database, isDuplicate } from './database/database.js';
import { newId } from './ids.js';
import { Log } from './log.js';
import { Notice } from './notice.entity.js';

@Injectable()
export class Notices {
  constructor(
    private readonly db: Database,
    @Inject(Log) private readonly log: Log,
  ) {}

  /** Safe to repeat, so callers tell first and record second: a crash between the two loses no notice. */
  async tell(notice: Omit<Notice, 'id' | 'createdAt'>): Promise<void> {
    try {
      await this.db.repository(Notice).insert({ ...notice, id: newId('ntc'), createdAt: new Date() });
      this.log.warn({ account: notice.accountId, notice: notice.kind }, notice.message);
    } catch (error) {
      if (!isDuplicate(error)) throw error;
    }
  }

  newestFirst(workspaces: readonly string[], before: string | undefined, count: number): Promise<Notice[]> {
    return this.db.repository(Notice).find({
      where: { workspaceId: In(workspaces), ...(before && { id: LessThan(before) }) },
      order: { id: 'DESC' },
      take: count,
    });
  }
}
