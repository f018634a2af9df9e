import { isDeepStrictEqual } from 'node:util';
import { Inject, Injectable } from '@nestjs/common';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { KeyedTasks } from '../../platform/keyed-tasks.js';
import { Log } from '../../platform/log.js';
import { OwnerRegistry } from '../instructions/owner-registry.js';
import { verdict } from '../instructions/reasons.js';
import { OwnershipStore } from '../lanes/ownership-store.js';
import type { StoredOwnership } from '../lanes/ownership.entity.js';
import { TRADED_BEFORE } from './after-restore.js';
import { DeliveryNotices } from './delivery-notices.js';
import { applyChanges, startRun, type DeliveryRun } from './delivery-run.js';
import { DeliveryStore } from './delivery-store.js';
import type { Delivery } from './delivery.entity.js';
import { EntryPhase } from './entry-phase.js';
import { ExitPhase } from './exit-phase.js';
import { KillPhase } from './kill-phase.js';
import { Turns, type LinePlace } from './line.js';
import { LossAtStop } from './loss-at-stop.js';
import { ModifyPhase } from './modify-phase.js';
import { runPhases, type PhaseHandlers } from './phase-handler.js';
import { ProtectPhase } from './protect-phase.js';
import { StepSubmitter } from './step-submitter.js';
import { applyDecision, type PhaseDecision } from './transitions.js';

/** A long line is read again this often, so that an exit that has joined it is seen. */
const LINE_KEPT_MS = 200;
/** A delivery that is due this soon is waited for. A later one is left to the scan for due deliveries. */
const LINGER_MS = 300;

const FAULT = verdict(
  'internal_error',
  "Fillgate met an error of its own. The gateway's log has it, under the delivery's id.",
);

/** Runs an account's deliveries one after another. Two workers on one account are safe: only one can store a run. */
@Injectable()
export class DeliveryRunner {
  private readonly handlers: PhaseHandlers;

  constructor(
    private readonly store: DeliveryStore,
    private readonly ownerships: OwnershipStore,
    private readonly accounts: AccountsService,
    private readonly owners: OwnerRegistry,
    private readonly steps: StepSubmitter,
    private readonly notices: DeliveryNotices,
    private readonly lossAtStop: LossAtStop,
    private readonly keyedTasks: KeyedTasks,
    @Inject(Log) private readonly log: Log,
    exit: ExitPhase,
    entry: EntryPhase,
    protect: ProtectPhase,
    modify: ModifyPhase,
    kill: KillPhase,
  ) {
    this.handlers = { exit, entry, protect, modify, kill };
  }

  /** Ends when no delivery of the account can move. */
  async drain(account: string): Promise<void> {
    const turns = new Turns();
    while (this.keyedTasks.isAccepting) {
      const line = await this.store.lineOf(account);
      if (await this.workThrough(account, line, turns)) {
        // Whatever arrived meanwhile has brought its own wake-up.
        if (line.every(({ dueAt }) => dueAt === null)) return;
        continue;
      }
      const waitsMs = line.map(({ dueAt }) => (dueAt?.getTime() ?? 0) - Clock.nowMs()).filter((ms) => ms > 0);
      const soonestMs = Math.min(...waitsMs);
      if (soonestMs > LINGER_MS) return;
      await Clock.sleep(Math.min(soonestMs, 50));
    }
  }

  /** For a kill switch or a dry run, which does not wait for the account's other deliveries. */
  async runAlone(id: string): Promise<void> {
    const delivery = await this.store.find(id);
    if (delivery?.dueAt) await this.runOnce(delivery.accountId, delivery, false);
  }

  /** Whether any delivery was run. `line` is kept up to date. */
  private async workThrough(account: string, line: LinePlace[], turns: Turns): Promise<boolean> {
    const untilMs = Clock.nowMs() + LINE_KEPT_MS;
    let last: Delivery | undefined;
    do {
      const next = turns.next(line, Clock.nowMs());
      if (!next) break;
      last = await this.runOnce(account, last?.id === next.place.id ? last : next.place.id, next.blocked);
      // Another worker is at work, and this one's view is out of date.
      if (!last) return true;
      Object.assign(next.place, { phase: last.phase, holds: last.holds, dueAt: last.dueAt });
      turns.noteRun(last);
    } while (Clock.nowMs() < untilMs && this.keyedTasks.isAccepting);
    return last !== undefined;
  }

  /** The delivery as it is now stored; undefined if someone else changed it or its lanes first. */
  private async runOnce(accountId: string, known: Delivery | string, blocked: boolean): Promise<Delivery | undefined> {
    const [delivery, account, found] = await Promise.all([
      typeof known === 'string' ? this.store.find(known) : known,
      this.accounts.find(accountId),
      this.ownerships.find(accountId),
    ]);
    if (!delivery?.dueAt) return delivery;
    if (!account) {
      await this.notices.tellOfRemoval(delivery);
      const removed = verdict('account_removed', 'The account has been removed.');
      return this.store.save({ ...delivery, ...removed, state: 'failed', dueAt: null, finishedAt: Clock.now() });
    }

    const read = found ?? (await this.ownerships.create(account));
    const terminal = this.accounts.terminalOf(account);
    const wording = this.owners.wordingOf(delivery.job.owner);
    const run = startRun(delivery, { account, terminal, wording, blocked, ownership: read.ownership });
    try {
      return await this.save(await this.advance(run), read);
    } catch (err) {
      if (delivery.reason !== FAULT.reason) this.log.error({ err, delivery: delivery.id }, 'A delivery met an error');
      // Nothing of the failed run is kept. Whatever it submitted, the next one finds under the same keys.
      return this.save(applyDecision(run, afterFault(run)), read);
    }
  }

  private async advance(run: DeliveryRun): Promise<DeliveryRun> {
    if (await this.steps.tradedBefore(run)) return applyDecision(run, { event: 'finished', why: TRADED_BEFORE });
    const { changes, ...outcomes } = await this.steps.submit(run);
    const decided = await runPhases(applyChanges(run, changes), this.handlers, outcomes);
    return applyChanges(decided, await this.lossAtStop.measure(decided));
  }

  private async save(run: DeliveryRun, read: StoredOwnership): Promise<Delivery | undefined> {
    const { delivery, ownership, exitPlans, job } = applyChanges(run, await this.notices.tellAbout(run));
    const touchesLanes = !job.dry && (exitPlans.length > 0 || !isDeepStrictEqual(ownership, read.ownership));
    return this.store.save(delivery, touchesLanes ? { read, ownership, exitPlans } : undefined);
  }
}

/** A delivery that throws on every run must not block the line. It is tried again, an entry only while it is in time. */
function afterFault({ phase, progress, job }: DeliveryRun): PhaseDecision {
  const isTooLate = phase === 'entry' && progress.steps.length === 0 && Clock.nowMs() > job.enterByMs;
  return { event: isTooLate ? 'finished' : 'fault', why: FAULT };
}
