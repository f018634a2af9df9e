import { Inject, Injectable } from '@nestjs/common';
import { lockAccount } from '../accounts/account-lock.js';
import { Clock } from '../clock/clock.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { decide, metBy, metByTime, type Crossing, type Met } from './firing.js';
import { TriggerFinisher } from './trigger-finisher.js';
import { TriggerStore } from './trigger-store.js';
import type { Trigger } from './trigger.entity.js';

/** The process that fires a trigger has this long to finish it, before any other worker does. */
const HEAD_START_MS = 2000;

/**
 * Decides which triggers fire. That is one transaction under the account's lock, so of any number of workers only one
 * finds a trigger or its group still waiting. `TriggerFinisher` does the rest, and can be repeated.
 */
@Injectable()
export class TriggerRunner {
  private readonly startedAtMs = Clock.nowMs();

  constructor(
    private readonly db: Database,
    private readonly store: TriggerStore,
    private readonly finisher: TriggerFinisher,
    @Inject(Config) private readonly config: Config,
  ) {}

  fireCrossed(account: string, crossings: readonly Crossing[]): Promise<void> {
    return this.fire(account, (waiting) => crossings.flatMap((crossing) => metBy(crossing, waiting)));
  }

  async fireDue(): Promise<void> {
    const failures: unknown[] = [];
    for (const { account, waits } of await this.store.accountsDue()) {
      if (!waits) this.finisher.finishOn(account);
      // One account's failure must not hold up the others' exits.
      else await this.fire(account, (all) => this.metNow(all)).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  private metNow(waiting: readonly Trigger[]): Met[] {
    return metByTime(Clock.nowMs(), this.startedAtMs, waiting);
  }

  private async fire(account: string, findMet: (waiting: readonly Trigger[]) => Met[]): Promise<void> {
    const changed = await this.db.transaction(async (manager) => {
      await lockAccount(manager, account);
      const waiting = await this.store.waitingOn([account], manager);
      const nowMs = Clock.nowMs();
      const decisions = decide(findMet(waiting), waiting, nowMs - this.config.ENTRY_DEADLINE_MS);
      const dueAt = new Date(nowMs + HEAD_START_MS);
      for (const decision of decisions) {
        const changes =
          decision.state === 'cancelled'
            ? { reason: decision.reason, dueAt: null }
            : { metAt: new Date(decision.atMs), metValue: decision.value, dueAt };
        await this.store.stopWaiting([decision.trigger.id], { state: decision.state, ...changes }, manager);
      }
      const expired = waiting
        .filter((each) => each.expiresAt.getTime() <= nowMs && !decisions.some(({ trigger }) => trigger === each))
        .map(({ id }) => id);
      await this.store.stopWaiting(expired, { state: 'expired', dueAt }, manager);
      return decisions.length + expired.length > 0;
    });
    if (!changed) return;
    this.finisher.finishOn(account);
    this.store.announce(account);
  }
}
