import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { ExecutionService } from '../../execution/execution.service.js';
import { scopeOf } from '../../execution/instructions/scope.js';
import { OwnershipStore } from '../../execution/lanes/ownership-store.js';
import type { Lane } from '../../execution/lanes/ownership.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { ApiError } from '../../platform/errors.js';
import { firstIdAt, idsAfter } from '../../platform/ids.js';
import { Alert } from '../log/alert.entity.js';
import { countDropped, spend } from '../log/allowance.js';
import { LogAllowances } from '../log/log-allowances.js';
import { Hook } from '../setup/hook.entity.js';
import {
  AlertRules,
  NO_USAGE,
  doesNothing,
  exitCeiling,
  type AlertOutcome,
  type EarlierAlert,
  type RecordedAlert,
} from './alert-rules.js';
import { examine, type Counter, type IncomingAlert, type UsableAlert } from './arrival.js';
import type { IdMaker } from './fan-out.js';
import { QuotaCounters, type Reservation } from './quota-counters.js';

const EARLIER = 'SELECT id, state, tag, ticker, claim, digest, received_at AS receivedAt FROM alerts';
const COUNTED: Record<Counter, string> = { entry: 'entries', exit: 'exits', test: 'tests' };

/** For each arrival, what was written or why nothing was. */
type Admit = (hook: Hook, arrivals: IncomingAlert[]) => Promise<(RecordedAlert | ApiError)[]>;

/** Applies a hook's rules to alerts and stores them with their deliveries. Its caller holds the hook's lock meanwhile. */
@Injectable()
export class AlertRecorder {
  private readonly alerts: Table<Alert>;

  constructor(
    private readonly db: Database,
    private readonly counters: QuotaCounters,
    private readonly allowances: LogAllowances,
    private readonly ownerships: OwnershipStore,
    private readonly audit: AuditService,
    private readonly execution: ExecutionService,
  ) {
    this.alerts = db.table(Alert);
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
    arrivals: IncomingAlert[],
    reserved: Promise<Reservation>[],
  ): ReturnType<Admit> {
    const examined = arrivals.map((arrival) => examine(hook, arrival));
    const usable = examined.filter((each): each is UsableAlert => !('problem' in each));
    const reserving = this.counters.reserve(
      hook.id,
      usable.flatMap(({ counter }) => counter ?? []),
    );
    reserved.push(reserving);
    const [{ earlier, nextId }, reservation] = await Promise.all([this.readEarlier(manager, hook, usable), reserving]);

    const isFlooded = Math.max(reservation.used.entry, reservation.used.exit) + usable.length > exitCeiling(hook);
    const mayMissExits = usable.length > 0 && (isFlooded || hook.status === 'paused');
    const open = mayMissExits ? await this.openLanes(manager, hook) : [];
    const rules = new AlertRules(hook, earlier, reservation.used, nextId, open);
    const outcomes = examined.map((each) => rules.apply(each));
    reservation.keepOnly(rules.spent);
    await this.write(manager, await this.fitIntoLog(manager, hook, outcomes));

    if (rules.status !== hook.status) await this.switchHook(manager, hook, rules.status);

    return outcomes.map((outcome) => {
      if ('alert' in outcome) return outcome;
      const retryAfterS = Math.max(1, Math.ceil(reservation.resetsInMs[outcome.over] / 1000));
      const message = `The hook has had its ${outcome.limit} ${COUNTED[outcome.over]} this minute, so the alert was not stored.`;
      return new ApiError('rate_limited', `${message} Send fewer, or raise the hook's quota.`, { retryAfterS });
    });
  }

  private async openLanes(manager: EntityManager, { id, workspaceId }: Hook): Promise<Lane[]> {
    return (await this.ownerships.openLanesIn(workspaceId, manager)).filter(({ owner }) => owner.id === id);
  }

  /** The alerts to store. Those that do nothing and find no room are marked as dropped, and counted. */
  private async fitIntoLog(manager: EntityManager, hook: Hook, outcomes: AlertOutcome[]): Promise<RecordedAlert[]> {
    const recorded = outcomes.filter((outcome) => 'alert' in outcome);
    const idle = recorded.filter(doesNothing);
    if (idle.length === 0 && recorded.length === outcomes.length) return recorded;

    return this.allowances.use(manager, { hookId: hook.id, stage: 'arrival' }, (allowance) => {
      const now = Clock.now();
      for (const each of idle) {
        const { raw, originalId } = each.alert;
        const lacksOriginal = idle.some(({ alert, dropped }) => dropped && alert.id === originalId);
        if (lacksOriginal || !spend(allowance, Buffer.byteLength(raw), now)) each.dropped = true;
      }
      const kept = recorded.filter(({ dropped }) => !dropped);
      countDropped(allowance, outcomes.length - kept.length, now);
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

  /** Reads the stored alerts that `coming` could repeat, and the hook's newest, since new ids must sort after it. */
  async readEarlier(
    manager: EntityManager,
    hook: Hook,
    coming: UsableAlert[],
  ): Promise<{ earlier: EarlierAlert[]; nextId: IdMaker }> {
    const parts = [`(${EARLIER} FORCE INDEX (alerts_by_hook) WHERE hook_id = ? ORDER BY id DESC LIMIT 1)`];
    const parameters: unknown[] = [hook.id];

    const claims = coming.flatMap(({ claim }) => claim ?? []);
    if (claims.length > 0) {
      parts.push(`(${EARLIER} FORCE INDEX (alerts_once) WHERE hook_id = ? AND claim IN (?))`);
      parameters.push(hook.id, claims);
    }

    const withoutEventId = hook.repeatWindowS > 0 ? coming.filter(({ claim }) => claim === undefined) : [];
    const sinceMs = Math.min(...withoutEventId.map(({ receivedMs }) => receivedMs)) - hook.repeatWindowS * 1000;
    const scopes = new Map(
      withoutEventId.map(({ message }) => scopeOf(message)).map((scope) => [JSON.stringify(scope), scope]),
    );
    for (const { tag, ticker } of scopes.values()) {
      // Null stands for all, on either side.
      parts.push(`(${EARLIER} FORCE INDEX (alerts_by_state) WHERE hook_id = ? AND state = 'accepted' AND id > ?
        AND (tag = ?) IS NOT FALSE AND (ticker = ?) IS NOT FALSE ORDER BY id DESC LIMIT 1)`);
      parameters.push(hook.id, firstIdAt('alr', new Date(sinceMs)), tag, ticker);
    }

    const earlier = await manager.query<EarlierAlert[]>(parts.join(' UNION ALL '), parameters);
    earlier.sort((a, b) => (a.id < b.id ? 1 : -1));
    return { earlier, nextId: idsAfter(earlier[0]?.id) };
  }

  async write(manager: EntityManager, recorded: RecordedAlert[]): Promise<void> {
    await this.alerts.insertAll(
      recorded.map(({ alert }) => alert),
      manager,
    );
    await this.execution.submit(
      recorded.flatMap(({ deliveries }) => deliveries),
      manager,
    );
  }
}
