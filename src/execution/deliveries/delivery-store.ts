import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { KeepsRequests } from '../../orders/requests/retention.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { Events } from '../../platform/events.js';
import { Timings } from '../../platform/timings.js';
import { BookStore } from '../lanes/lane-store.js';
import type { Book } from '../lanes/lanes.js';
import type { StoredBook } from '../lanes/stored-lanes.entity.js';
import { afterRestore } from './after-restore.js';
import { DELIVERY_FINISHED } from './delivery-events.js';
import { Delivery } from './delivery.entity.js';
import type { Place } from './line.js';
import { MAX_BACK_OFF_MS } from './delivery-run.js';

const MAX_LINE = 20_000;
const RESTORE_PAGE_SIZE = 500;
const MAX_WAKES = 10_000;

@Injectable()
export class DeliveryStore {
  private readonly table: Table<Delivery>;

  constructor(
    private readonly db: Database,
    private readonly books: BookStore,
    private readonly timings: Timings,
    private readonly events: Events,
  ) {
    this.table = db.table(Delivery);
  }

  async find(id: string): Promise<Delivery | undefined> {
    return (await this.table.select('WHERE id = ?', [id]))[0];
  }

  /** An account's unfinished deliveries, in order of arrival. */
  lineOf(account: string): Promise<Place[]> {
    return this.db.query(
      `SELECT id, hook_id AS hookId, tag, ticker, phase, holds, due_at AS dueAt, enter_by AS enterBy, created_at AS createdAt
       FROM deliveries FORCE INDEX (deliveries_in_line) WHERE account_id = ? AND due_at IS NOT NULL ORDER BY id LIMIT ${MAX_LINE}`,
      [account],
    );
  }

  /** The accounts that have a delivery due, and the deliveries that wait in no line. */
  due(): Promise<{ subject: string; since: Date }[]> {
    return this.db.query(
      `SELECT IF(phase IN ('kill', 'dry'), id, account_id) AS subject, MIN(due_at) AS since
       FROM deliveries FORCE INDEX (deliveries_due) WHERE due_at <= ? GROUP BY subject ORDER BY since LIMIT ${MAX_WAKES}`,
      [Clock.now()],
    );
  }

  /** One row for each phase that has unfinished deliveries. */
  async backlog(): Promise<{ name: string; count: number; oldest: Date }[]> {
    const rows = await this.db.query<{ name: string; count: string; oldest: Date }>(
      `SELECT phase AS name, COUNT(*) AS count, MIN(created_at) AS oldest
       FROM deliveries FORCE INDEX (deliveries_due) WHERE due_at IS NOT NULL GROUP BY phase`,
    );
    return rows.map((row) => ({ ...row, count: Number(row.count) }));
  }

  /** An unfinished delivery may still read any request that was made since it began. */
  @KeepsRequests()
  async requestsInUse(account: string, requests: readonly StoredRequest[]): Promise<StoredRequest[]> {
    const [first] = await this.db.query<{ since: Date | null }>(
      'SELECT MIN(created_at) AS since FROM deliveries WHERE account_id = ? AND due_at IS NOT NULL',
      [account],
    );
    return requests.filter(({ source, createdAt }) => source === 'hook' && first?.since && first.since <= createdAt);
  }

  /** Applies `afterRestore` to every unfinished delivery. Returns the alerts of those that it ended. */
  async restrainAfterRestore(now: Date): Promise<string[]> {
    const cutOff = new Set<string>();
    for (let after: string | undefined = ''; after !== undefined;) {
      const page: Delivery[] = await this.table.select(
        `FORCE INDEX (deliveries_due) WHERE due_at IS NOT NULL AND id > ? ORDER BY id LIMIT ${RESTORE_PAGE_SIZE}`,
        [after],
      );
      for (const delivery of page.map((unfinished) => afterRestore(unfinished, now))) {
        await this.table.update(delivery, 'id = ?', [delivery.id]);
        if (delivery.dueAt === null) cutOff.add(delivery.alertId);
      }
      after = page[RESTORE_PAGE_SIZE - 1]?.id;
    }
    return [...cutOff];
  }

  /** No wait is longer than the longest back-off, so a later due time is from before the clock was set back. */
  async bringForward(): Promise<void> {
    const now = Clock.now();
    await this.table.update({ dueAt: now }, 'due_at > ?', [new Date(now.getTime() + MAX_BACK_OFF_MS + 1000)]);
  }

  /** Takes a finished delivery up again, for an entry that has shown up late. False if it has to be asked again. */
  async revive(id: string, phase: 'exit' | 'protect'): Promise<boolean> {
    const delivery = await this.find(id);
    if (!delivery) return true;
    if (delivery.dueAt) return false;
    const now = Clock.now();
    const line = { at: now.toISOString(), text: 'An earlier entry that had left no trace has shown up after all.' };
    return this.save({
      ...delivery,
      state: 'running',
      reason: null,
      message: null,
      phase,
      holds: 'lane',
      dueAt: now,
      finishedAt: null,
      progress: { ...delivery.progress, revived: true, setbacks: 0, ...(phase === 'protect' && { acted: true }) },
      trace: [...delivery.trace, line],
    });
  }

  /** Stores both or neither. False if another worker has changed one of them since it was read. */
  async save(delivery: Delivery, lanes?: { read: StoredBook; book: Book }): Promise<boolean> {
    const { id, state, reason, message, progress, trace, phase, holds, dueAt, finishedAt, version } = delivery;
    const changes = { state, reason, message, progress, trace, phase, holds, dueAt, finishedAt, version: version + 1 };
    const withLanes = lanes ? [this.books.writeOf(lanes.read, lanes.book)] : [];
    const saved = await this.table.compareAndSet(this.table.writeOf(changes, { id, version }), ...withLanes);
    if (saved && !delivery.job.dry) {
      if (version === 0) this.timings.alert('planned', delivery.createdAt);
      if (finishedAt) this.announceEnd(delivery);
    }
    return saved;
  }

  private announceEnd({ id, accountId, hookId, alertId, state, reason, message, progress, createdAt }: Delivery): void {
    this.timings.alert('finished', createdAt);
    const delivery = { id, hook: hookId, alert: alertId, state, reason, message, requests: progress.requests };
    this.events.publish(DELIVERY_FINISHED, { account: accountId, delivery });
  }
}
