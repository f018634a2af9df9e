import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { ApiError } from '../../platform/errors.js';
import { firstIdAt, idsAfter } from '../../platform/ids.js';
import { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { BookStore } from '../../execution/lanes/lane-store.js';
import { isOpen, type Lane } from '../../execution/lanes/lanes.js';
import { scopeOf } from '../../execution/instructions/scope.js';
import { Alert } from '../log/alert.entity.js';
import { countDropped, spend } from '../log/allowance.js';
import { LogAllowances } from '../log/log-allowances.js';
import { Hook } from '../setup/hook.entity.js';
import { examine, type Arrival, type Meter, type Usable } from './arrival.js';
import {
  Judge,
  NO_USAGE,
  doesNothing,
  exitCeiling,
  type Earlier,
  type Entry,
  type IdMaker,
  type Ruling,
} from './alert-rules.js';
import { Meters, type Reservation } from './meters.js';

const EARLIER = 'SELECT id, state, tag, ticker, claim, digest, received_at AS receivedAt FROM alerts';
const COUNTED: Record<Meter, string> = { entry: 'entries', exit: 'exits', test: 'tests' };

/** For each arrival, what was written or why nothing was. */
type Admit = (hook: Hook, arrivals: Arrival[]) => Promise<(Entry | ApiError)[]>;

/** Judges alerts and writes them down. Its caller holds the hook's lock, so nothing can come between the two. */
@Injectable()
export class Ledger {
  private readonly alerts: Table<Alert>;
  private readonly deliveries: Table<Delivery>;

  constructor(
    private readonly db: Database,
    private readonly meters: Meters,
    private readonly allowances: LogAllowances,
    private readonly books: BookStore,
    private readonly audit: AuditService,
  ) {
    this.alerts = db.table(Alert);
    this.deliveries = db.table(Delivery);
  }

  /** The quota is counted outside MySQL, so a transaction that fails has to give back what its alerts took. */
  async transaction<Result>(work: (manager: EntityManager, admit: Admit) => Promise<Result>): Promise<Result> {
    const reserved: Promise<Reservation>[] = [];
    try {
      return await this.db.transaction((manager) =>
        work(manager, (hook, arrivals) => this.admit(manager, hook, arrivals, reserved)),
      );
    } catch (error) {
      for (const reserving of reserved) reserving.then((each) => each.keepOnly(NO_USAGE)).catch(() => undefined);
      throw error;
    }
  }

  private async admit(
    manager: EntityManager,
    hook: Hook,
    arrivals: Arrival[],
    reserved: Promise<Reservation>[],
  ): ReturnType<Admit> {
    const examined = arrivals.map((arrival) => examine(hook, arrival));
    const usable = examined.filter((each): each is Usable => !('problem' in each));
    const reserving = this.meters.reserve(
      hook.id,
      usable.flatMap(({ meter }) => meter ?? []),
    );
    reserved.push(reserving);
    const [{ earlier, nextId }, reservation] = await Promise.all([this.recall(manager, hook, usable), reserving]);

    const isFlooded = Math.max(reservation.used.entry, reservation.used.exit) + usable.length > exitCeiling(hook);
    const mayMissExits = usable.length > 0 && (isFlooded || hook.status === 'paused');
    const open = mayMissExits ? await this.openLanes(manager, hook) : [];
    const judge = new Judge(hook, earlier, reservation.used, nextId, open);
    const rulings = examined.map((each) => judge.rule(each));
    reservation.keepOnly(judge.spent);
    await this.write(manager, await this.fitIntoLog(manager, hook, rulings));

    if (judge.status !== hook.status) await this.switchHook(manager, hook, judge.status);

    return rulings.map((ruling) => {
      if ('alert' in ruling) return ruling;
      const retryAfterS = Math.max(1, Math.ceil(reservation.resetsInMs[ruling.over] / 1000));
      const message = `The hook has had its ${ruling.limit} ${COUNTED[ruling.over]} this minute, so the alert was not stored.`;
      return new ApiError('rate_limited', `${message} Send fewer, or raise the hook's quota.`, { retryAfterS });
    });
  }

  private async openLanes(manager: EntityManager, { id, workspaceId }: Hook): Promise<Lane[]> {
    const books = await this.books.openIn(workspaceId, manager);
    return books.flatMap(({ book }) => book.lanes.filter((lane) => lane.hook === id && isOpen(lane)));
  }

  /** The entries to write. Those that do nothing and find no room are marked as dropped, and counted. */
  private async fitIntoLog(manager: EntityManager, hook: Hook, rulings: Ruling[]): Promise<Entry[]> {
    const entries = rulings.filter((ruling) => 'alert' in ruling);
    const idle = entries.filter(doesNothing);
    if (idle.length === 0 && entries.length === rulings.length) return entries;

    return this.allowances.use(manager, { hookId: hook.id, stage: 'arrival' }, (allowance) => {
      const now = Clock.now();
      for (const entry of idle) {
        const { raw, originalId } = entry.alert;
        const lacksOriginal = idle.some(({ alert, dropped }) => dropped && alert.id === originalId);
        if (lacksOriginal || !spend(allowance, Buffer.byteLength(raw), now)) entry.dropped = true;
      }
      const kept = entries.filter(({ dropped }) => !dropped);
      countDropped(allowance, rulings.length - kept.length, now);
      return kept;
    });
  }

  private async switchHook(
    manager: EntityManager,
    { id, workspaceId, revision }: Hook,
    status: Hook['status'],
  ): Promise<void> {
    await manager.update(Hook, { id }, { status, revision: revision + 1, updatedAt: Clock.now() });
    const action = status === 'halted' ? 'hook.halt' : 'hook.resume';
    await this.audit.record({ kind: 'hook', id }, { action, workspace: workspaceId, subject: id }, manager);
  }

  /** In one statement: the earlier alerts that bear on `coming`, and the hook's last, which new ids must be above. */
  async recall(manager: EntityManager, hook: Hook, coming: Usable[]): Promise<{ earlier: Earlier[]; nextId: IdMaker }> {
    const parts = [`(${EARLIER} FORCE INDEX (alerts_by_hook) WHERE hook_id = ? ORDER BY id DESC LIMIT 1)`];
    const parameters: unknown[] = [hook.id];

    const claims = coming.flatMap(({ claim }) => claim ?? []);
    if (claims.length > 0) {
      parts.push(`(${EARLIER} FORCE INDEX (alerts_once) WHERE hook_id = ? AND claim IN (?))`);
      parameters.push(hook.id, claims);
    }

    const nameless = hook.repeatWindowS > 0 ? coming.filter(({ claim }) => claim === undefined) : [];
    const sinceMs = Math.min(...nameless.map(({ receivedMs }) => receivedMs)) - hook.repeatWindowS * 1000;
    const lanes = new Map(nameless.map(({ message }) => scopeOf(message)).map((lane) => [JSON.stringify(lane), lane]));
    for (const { tag, ticker } of lanes.values()) {
      // Null stands for all, on either side.
      parts.push(`(${EARLIER} FORCE INDEX (alerts_by_state) WHERE hook_id = ? AND state = 'accepted' AND id > ?
        AND (tag = ?) IS NOT FALSE AND (ticker = ?) IS NOT FALSE ORDER BY id DESC LIMIT 1)`);
      parameters.push(hook.id, firstIdAt('alr', new Date(sinceMs)), tag, ticker);
    }

    const earlier = await manager.query<Earlier[]>(parts.join(' UNION ALL '), parameters);
    earlier.sort((a, b) => (a.id < b.id ? 1 : -1));
    return { earlier, nextId: idsAfter(earlier[0]?.id) };
  }

  async write(manager: EntityManager, entries: Entry[]): Promise<void> {
    await this.alerts.insertAll(
      entries.map(({ alert }) => alert),
      manager,
    );
    await this.deliveries.insertAll(
      entries.flatMap(({ deliveries }) => deliveries),
      manager,
    );
  }
}
