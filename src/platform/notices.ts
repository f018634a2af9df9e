import { Inject, Injectable } from '@nestjs/common';
import { And, In, IsNull, LessThan, MoreThanOrEqual, Not, type EntityManager } from 'typeorm';
import { BoundedCache } from '../clock/bounded-cache.js';
import { Clock } from '../clock/clock.js';
import { OldRows } from './database/old-rows.js';
import { Database, isDuplicate } from './database/database.js';
import { Events, type Topic } from './events.js';
import { firstIdAt, newId } from './ids.js';
import { KeyedTasks } from './keyed-tasks.js';
import { Log } from './log.js';
import { Notice, type NoticeFacts, type NoticeKind } from './notice.entity.js';
import type { Grant } from './principal.js';
import { sha256 } from './secrets.js';

export interface NewNotice extends Pick<Notice, 'workspaceId' | 'accountId' | 'kind' | 'subject' | 'message'> {
  facts: Omit<NoticeFacts, 'account'>;
  /** Sets it apart from notices that have the same facts and another cure. */
  variant?: string;
}

/** Notices that repeat one another, and have not been cleared. */
export interface OpenSeries {
  latest: Notice;
  count: number;
}

type OutageNotices = Record<'begun' | 'ended', NoticeKind>;

export const NOTICE_STORED: Topic<null> = { name: 'notice_stored' };

const MAX_UNENDED = 100_000;
const MAX_REMEMBERED = 100_000;
const MAX_MESSAGE_LENGTH = 1000;

/** Each of these is cured by what becomes of its own alert or request. Of the others, the latest speaks for all. */
const ONE_BY_ONE: readonly NoticeKind[] = [
  'exit_held_up',
  'request_presumed',
  'request_needs_person',
  'sweep_held_up',
  'order_not_put_back',
];

function seriesOf({ kind, accountId, subject, variant, facts }: NewNotice): string {
  const { hook, copier, symbol, reason, action } = facts;
  const isOnItsOwn = ONE_BY_ONE.includes(kind) || reason === 'levels_waiting';
  return sha256(JSON.stringify(isOnItsOwn ? [subject] : [accountId, hook ?? copier, symbol, reason, action, variant]));
}

/** The subject that lets a notice be told once in each period, so that it takes only the place of its own repeats. */
export function onceEvery(periodMs: number, ...about: (string | null | undefined)[]): string {
  return `${sha256(JSON.stringify(about))}:${Math.floor(Clock.nowMs() / periodMs)}`;
}

const keyOf = ({ kind, subject }: Pick<NewNotice, 'kind' | 'subject'>) => `${kind} ${subject}`;

@Injectable()
export class Notices {
  private readonly oldRows: OldRows;
  private readonly told = new BoundedCache<string, true>({ max: MAX_REMEMBERED });

  constructor(
    private readonly events: Events,
    private readonly db: Database,
    @Inject(Log) private readonly log: Log,
    keyedTasks: KeyedTasks,
  ) {
    this.oldRows = new OldRows('notices', db, keyedTasks);
  }

  /** Safe to repeat, so callers tell first and record second: a crash between the two loses no notice. */
  async tell(notice: NewNotice): Promise<void> {
    try {
      await this.db.repository(Notice).insert({
        ...notice,
        id: newId('ntc'),
        message: notice.message.trim().slice(0, MAX_MESSAGE_LENGTH),
        facts: { account: notice.accountId ?? undefined, ...notice.facts },
        series: seriesOf(notice),
        dispatched: false,
        createdAt: Clock.now(),
      });
      this.events.publish(NOTICE_STORED, null);
      this.log[notice.kind === 'fill' ? 'debug' : 'warn'](
        { account: notice.accountId, notice: notice.kind },
        notice.message,
      );
    } catch (error) {
      if (!isDuplicate(error)) throw error;
    }
  }

  /** For a watcher that finds the same thing on every look. MySQL would turn a repeat away too, and this spares the attempt. */
  async tellIfNew(notice: NewNotice): Promise<void> {
    if (this.hasTold(notice)) return;
    await this.tell(notice);
    this.told.set(keyOf(notice), true);
  }

  /** Whether this process has told it through `tellIfNew`. */
  hasTold(notice: Pick<NewNotice, 'kind' | 'subject'>): boolean {
    return this.told.has(keyOf(notice));
  }

  /** For the path of a trade, which must neither wait for the notice nor fail with it. */
  tellSoon(notice: NewNotice): void {
    this.tell(notice).catch((err: unknown) => this.log.warn({ err, notice: notice.kind }, 'A notice was not stored'));
  }

  /** Without fills, which are kept only to be sent on. */
  newestFirst(
    grants: readonly Pick<Grant, 'workspace' | 'accounts'>[],
    { before, since }: { before?: string; since?: Date },
    count: number,
  ): Promise<Notice[]> {
    const from = MoreThanOrEqual(since ? firstIdAt('ntc', since) : '');
    const where = grants.map(({ workspace, accounts }) => ({
      workspaceId: workspace,
      ...(accounts && { accountId: In(accounts) }),
      kind: Not('fill' as const),
      id: before ? And(from, LessThan(before)) : from,
    }));
    return this.db.repository(Notice).find({ where, order: { id: 'DESC' }, take: count });
  }

  oldestFirst(ids: readonly string[]): Promise<Notice[]> {
    return this.db.repository(Notice).find({ where: { id: In(ids) }, order: { id: 'ASC' } });
  }

  /** The newest first, but refused and failed alerts last, since those come in floods. */
  async openSeries(workspace: string, kinds: readonly NoticeKind[], most: number): Promise<OpenSeries[]> {
    const rows = await this.db.query<{ latest: string; count: string }>(
      `SELECT MAX(id) AS latest, COUNT(*) AS count FROM notices FORCE INDEX (notices_open)
       WHERE workspace_id = ? AND kind IN (?) AND cleared_at IS NULL GROUP BY kind, series
       ORDER BY kind IN ('alert_refused', 'delivery_failed'), latest DESC LIMIT ?`,
      [workspace, kinds, most],
    );
    if (rows.length === 0) return [];
    const counts = new Map(rows.map(({ latest, count }) => [latest, Number(count)]));
    return (await this.oldestFirst([...counts.keys()])).map((latest) => ({
      latest,
      count: counts.get(latest.id) ?? 1,
    }));
  }

  /** Clears the notice, anew if it was cleared before, and the earlier ones of its series. */
  async clearUpTo({ id, workspaceId, kind, series }: Notice, manager = this.db.manager): Promise<void> {
    const clearedAt = Clock.now();
    await manager.query(
      `UPDATE notices SET cleared_at = ?
       WHERE workspace_id = ? AND kind = ? AND cleared_at IS NULL AND series <=> ? AND id < ?`,
      [clearedAt, workspaceId, kind, series, id],
    );
    await manager.update(Notice, { id }, { clearedAt });
  }

  /** For a trouble of the whole installation that has ended. */
  async clearAll(kind: NoticeKind): Promise<void> {
    await this.db.repository(Notice).update({ kind, clearedAt: IsNull() }, { clearedAt: Clock.now() });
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

  /** The notices of their beginnings, in one workspace. */
  unendedOutagesIn(workspace: string, { begun, ended }: OutageNotices): Promise<Notice[]> {
    return this.db.table(Notice).select(
      `b WHERE workspace_id = ? AND kind = ?
       AND NOT EXISTS (SELECT 1 FROM notices e WHERE e.kind = ? AND e.subject = b.subject) LIMIT ${MAX_UNENDED}`,
      [workspace, begun, ended],
    );
  }

  deleteOlderThan(cutoff: Date): Promise<void> {
    return this.oldRows.offer(firstIdAt('ntc', cutoff), (ids) => this.db.repository(Notice).delete(ids));
  }
}
