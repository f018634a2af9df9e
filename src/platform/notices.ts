import { Inject, Injectable } from '@nestjs/common';
import { In, LessThan, Not, type EntityManager } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { OldRows } from './database/old-rows.js';
import { Database, isDuplicate } from './database/database.js';
import { Events, type Topic } from './events.js';
import { firstIdAt, newId } from './ids.js';
import { KeyedTasks } from './keyed-tasks.js';
import { Log } from './log.js';
import { Notice, type NoticeKind } from './notice.entity.js';

type Told = Omit<Notice, 'id' | 'dispatched' | 'createdAt'>;

type OutageNotices = Record<'begun' | 'ended', NoticeKind>;

export const NOTICE_STORED: Topic<null> = { name: 'notice_stored' };

const MAX_UNENDED = 100_000;

@Injectable()
export class Notices {
  private readonly oldRows: OldRows;

  constructor(
    private readonly events: Events,
    private readonly db: Database,
    @Inject(Log) private readonly log: Log,
    keyedTasks: KeyedTasks,
  ) {
    this.oldRows = new OldRows('notices', db, keyedTasks);
  }

  /** Safe to repeat, so callers tell first and record second: a crash between the two loses no notice. */
  async tell(notice: Told): Promise<void> {
    try {
      await this.db
        .repository(Notice)
        .insert({ ...notice, id: newId('ntc'), dispatched: false, createdAt: Clock.now() });
      this.events.publish(NOTICE_STORED, null);
      this.log[notice.kind === 'fill' ? 'debug' : 'warn'](
        { account: notice.accountId, notice: notice.kind },
        notice.message,
      );
    } catch (error) {
      if (!isDuplicate(error)) throw error;
    }
  }

  /** For the path of a trade, which must neither wait for the notice nor fail with it. */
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

  oldestFirst(ids: readonly string[]): Promise<Notice[]> {
    return this.db.repository(Notice).find({ where: { id: In(ids) }, order: { id: 'ASC' } });
  }

  /** Hands the oldest notices that no channel has been offered yet to `enqueue`, once. Returns how many there were. */
  async dispatch(
    count: number,
    enqueue: (notices: Notice[], manager: EntityManager) => Promise<void>,
  ): Promise<number> {
    if (!(await this.db.repository(Notice).existsBy({ dispatched: false }))) return 0;
    return this.db.transaction(async (manager) => {
      const notices = await this.db
        .table(Notice)
        .select('WHERE dispatched = 0 ORDER BY id LIMIT ? FOR UPDATE SKIP LOCKED', [count], manager);
      await enqueue(notices, manager);
      await manager.update(Notice, { id: In(notices.map(({ id }) => id)) }, { dispatched: true });
      return notices.length;
    });
  }

  /** The account's latest outage of one kind. Its notices have the subject `<account>:<number>`. */
  async lastOutage(
    account: string,
    { begun, ended }: OutageNotices,
  ): Promise<{ number: number; hasEnded: boolean } | undefined> {
    const [last] = await this.db.query<{ kind: string; number: string }>(
      `SELECT kind, CAST(SUBSTRING_INDEX(subject, ':', -1) AS UNSIGNED) AS number FROM notices
       WHERE kind IN (?, ?) AND subject LIKE ? ORDER BY number DESC, kind = ? DESC LIMIT 1`,
      [begun, ended, `${account.replace('_', '\\_')}:%`, ended],
    );
    return last && { number: Number(last.number), hasEnded: last.kind === ended };
  }

  /** The outages whose beginning has a notice and whose end has none. */
  unendedOutages({ begun, ended }: OutageNotices): Promise<{ account: string; subject: string }[]> {
    return this.db.query(
      `SELECT b.account_id AS account, b.subject FROM notices b LEFT JOIN notices e ON e.kind = ? AND e.subject = b.subject
       WHERE b.kind = ? AND e.id IS NULL LIMIT ${MAX_UNENDED}`,
      [ended, begun],
    );
  }

  deleteOlderThan(cutoff: Date): Promise<void> {
    return this.oldRows.offer(firstIdAt('ntc', cutoff), (ids) => this.db.repository(Notice).delete(ids));
  }
}
