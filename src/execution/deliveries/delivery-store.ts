import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { KeepsRequests } from '../../orders/requests/retention.js';
import { batched } from '../../platform/database/batched.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { Events } from '../../platform/events.js';
import { Timings } from '../../platform/timings.js';
import { ExitPlanStore } from '../exit-plans/exit-plan-store.js';
import type { ExitPlan } from '../exit-plans/exit-plan.entity.js';
import { OwnershipStore } from '../lanes/ownership-store.js';
import type { StoredOwnership } from '../lanes/ownership.entity.js';
import type { Ownership } from '../lanes/ownership.js';
import { mayBeStep } from '../steps/step-key.js';
import { afterRestore } from './after-restore.js';
import { DELIVERY_FINISHED, DRY_RUN_FINISHED } from './delivery-events.js';
import { Delivery } from './delivery.entity.js';
import type { LinePlace } from './line.js';
import { MAX_BACK_OFF_MS, revived } from './transitions.js';

const MAX_LINE = 20_000;
const MAX_WAKES = 10_000;
const RESTORE_PAGE_SIZE = 500;

type PlaceOnAccount = LinePlace & Pick<Delivery, 'accountId'>;

/** What a run has made of its account's lanes and exit plans. */
interface LaneChanges {
  read: StoredOwnership;
  ownership: Ownership;
  exitPlans: readonly ExitPlan[];
}

/** The deliveries that are under way. `DeliveryLog` answers questions about past ones. */
@Injectable()
export class DeliveryStore {
  private readonly byId = batched(
    (ids) => this.table.select('WHERE id IN (?)', [ids]),
    ({ id }) => id,
  );
  private readonly lines = batched(
    (accounts) => this.readLines(accounts),
    ({ accountId }) => accountId,
  );
  private readonly table: Table<Delivery>;

  constructor(
    private readonly db: Database,
    private readonly ownerships: OwnershipStore,
    private readonly exitPlans: ExitPlanStore,
    private readonly timings: Timings,
    private readonly events: Events,
  ) {
    this.table = db.table(Delivery);
  }

  insert(deliveries: readonly Delivery[], manager: EntityManager): Promise<void> {
    return this.table.insertAll(deliveries, manager);
  }

  async find(id: string): Promise<Delivery | undefined> {
    return (await this.byId(id))[0];
  }

  /** An account's unfinished deliveries, in order of arrival. */
  async lineOf(account: string): Promise<LinePlace[]> {
    return (await this.lines(account)).map((place) => ({ ...place }));
  }

  private async readLines(accounts: string[]): Promise<PlaceOnAccount[]> {
    const places = await this.db.query<PlaceOnAccount>(
      `SELECT id, account_id AS accountId, owner_id AS ownerId, tag, ticker, phase, holds, due_at AS dueAt,
         enter_by AS enterBy, created_at AS createdAt
       FROM deliveries FORCE INDEX (deliveries_in_line) WHERE account_id IN (?) AND due_at IS NOT NULL ORDER BY id LIMIT ${MAX_LINE}`,
      [accounts],
    );
    if (places.length < MAX_LINE || accounts.length === 1) return places;
    // One account's long line must not hide the deliveries of another.
    return (await Promise.all(accounts.map((account) => this.readLines([account])))).flat();
  }

  /** The accounts that have a delivery due within `ms`, and such deliveries as wait in no line. */
  async dueWithin(ms: number): Promise<{ subject: string; since: Date }[]> {
    const now = Clock.now();
    // No wait is longer than the longest back-off, so a later due time is from before the clock was set back.
    const latest = new Date(now.getTime() + MAX_BACK_OFF_MS + 1000);
    const due = await this.db.query<{ subject: string; since: Date; last: Date }>(
      `SELECT IF(phase IN ('kill', 'dry'), id, account_id) AS subject, MIN(due_at) AS since, MAX(due_at) AS last
       FROM deliveries FORCE INDEX (deliveries_due) WHERE due_at <= ? OR due_at > ? GROUP BY subject ORDER BY since LIMIT ${MAX_WAKES}`,
      [new Date(now.getTime() + ms), latest],
    );
    if (due.some(({ last }) => last > latest)) await this.table.update({ dueAt: now }, 'due_at > ?', [latest]);
    return due;
  }

  /** One row for each phase that has unfinished deliveries. */
  async backlog(): Promise<{ name: string; count: number; oldest: Date }[]> {
    const rows = await this.db.query<{ name: string; count: string; oldest: Date }>(
      `SELECT phase AS name, COUNT(*) AS count, MIN(created_at) AS oldest
       FROM deliveries FORCE INDEX (deliveries_due) WHERE due_at IS NOT NULL GROUP BY phase`,
    );
    return rows.map((row) => ({ ...row, count: Number(row.count) }));
  }

  /** An unfinished delivery may still read any step that was made since it began. */
  @KeepsRequests()
  async requestsInUse(account: string, requests: readonly StoredRequest[]): Promise<StoredRequest[]> {
    const [first] = await this.db.query<{ since: Date | null }>(
      'SELECT MIN(created_at) AS since FROM deliveries WHERE account_id = ? AND due_at IS NOT NULL',
      [account],
    );
    return requests.filter((request) => mayBeStep(request) && first?.since && first.since <= request.createdAt);
  }

  /** Applies `afterRestore` to every unfinished delivery. Returns the instructions of those that it ended. */
  async restrainAfterRestore(now: Date): Promise<string[]> {
    const cutOff = new Set<string>();
    for (let after: string | undefined = ''; after !== undefined;) {
      const page: Delivery[] = await this.table.select(
        `FORCE INDEX (deliveries_due) WHERE due_at IS NOT NULL AND id > ? ORDER BY id LIMIT ${RESTORE_PAGE_SIZE}`,
        [after],
      );
      for (const delivery of page.map((unfinished) => afterRestore(unfinished, now))) {
        await this.table.update(delivery, 'id = ?', [delivery.id]);
        if (delivery.dueAt === null) cutOff.add(delivery.instructionId);
      }
      after = page[RESTORE_PAGE_SIZE - 1]?.id;
    }
    return [...cutOff];
  }

  /** False if the delivery is still running or has just been changed, and so has to be asked again. */
  async revive(id: string, phase: 'exit' | 'protect'): Promise<boolean> {
    const delivery = await this.find(id);
    return !delivery || (!delivery.dueAt && (await this.save(revived(delivery, phase))) !== undefined);
  }

  /** Stores all or nothing. Undefined if another worker has changed the delivery or the lanes since they were read. */
  async save(delivery: Delivery, lanes?: LaneChanges): Promise<Delivery | undefined> {
    const { id, state, reason, message, progress, trace, phase, holds, dueAt, finishedAt, version } = delivery;
    const changes = { state, reason, message, progress, trace, phase, holds, dueAt, finishedAt, version: version + 1 };
    const writes = [this.table.writeOf(changes, { id, version })];
    if (lanes) writes.push(this.ownerships.writeOf(lanes.read, lanes.ownership));
    const saved = lanes?.exitPlans.length
      ? await this.exitPlans.save(lanes.exitPlans, (manager) => this.table.compareAndSetIn(manager, writes))
      : await this.table.compareAndSet(...writes);
    if (!saved) return undefined;
    if (!delivery.job.dry && version === 0) this.timings.alert('planned', delivery.createdAt);
    if (!delivery.job.dry && finishedAt) this.announceEnd(delivery);
    else if (finishedAt) this.events.publish(DRY_RUN_FINISHED, { id, instructionId: delivery.instructionId });
    return { ...delivery, ...changes };
  }

  private announceEnd({
    id,
    accountId,
    job,
    instructionId,
    state,
    reason,
    message,
    progress,
    createdAt,
  }: Delivery): void {
    this.timings.alert('finished', createdAt);
    const delivery = { id, owner: job.owner, instructionId, state, reason, message, requests: progress.requests };
    this.events.publish(DELIVERY_FINISHED, { account: accountId, delivery });
  }
}
