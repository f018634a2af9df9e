import { Inject, Injectable } from '@nestjs/common';
import { In, LessThan, Not } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { Database, isDuplicate } from './database/database.js';
import { newId } from './ids.js';
import { Log } from './log.js';
import { Notice } from './notice.entity.js';

type Told = Omit<Notice, 'id' | 'dispatched' | 'createdAt'>;

@Injectable()
export class Notices {
  constructor(
    private readonly db: Database,
    @Inject(Log) private readonly log: Log,
  ) {}

  /** Safe to repeat, so callers tell first and record second: a crash between the two loses no notice. */
  async tell(notice: Told): Promise<void> {
    try {
      await this.db
        .repository(Notice)
        .insert({ ...notice, id: newId('ntc'), dispatched: false, createdAt: Clock.now() });
      this.log[notice.kind === 'fill' ? 'debug' : 'warn'](
        { account: notice.accountId, notice: notice.kind },
        notice.message,
      );
    } catch (error) {
      if (!isDuplicate(error)) throw error;
    }
  }

  /** For where a trade must neither wait for the notice nor fail with it. */
  tellSoon(notice: Told): void {
    this.tell(notice).catch((err: unknown) => this.log.warn({ err, notice: notice.kind }, 'A notice was not stored'));
  }

  /** Without fills, which are kept only to be sent on. */
  newestFirst(workspaces: readonly string[], before: string | undefined, count: number): Promise<Notice[]> {
    return this.db.repository(Notice).find({
      where: { workspaceId: In(workspaces), kind: Not('fill'), ...(before && { id: LessThan(before) }) },
      order: { id: 'DESC' },
      take: count,
    });
  }
}
