import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { EnforcesRevocations } from '../access/extension-points.js';
import { Revocations } from '../access/revocations.js';
import { lockAccount } from '../accounts/account-lock.js';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { OnAccountRemoval } from '../accounts/extension-points.js';
import { Clock } from '../clock/clock.js';
import { OnKillSwitchEngaged } from '../kill-switch/extension-points.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import type { Actor } from '../platform/principal.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { mayTrade } from '../trades/credential-owners.js';
import { TriggerStore } from './trigger-store.js';
import type { CancelReason, Trigger } from './trigger.entity.js';

const DAY_MS = 86_400_000;

/** Ends the triggers that something else has overtaken, and deletes old ones. */
@Injectable()
export class TriggerEndings {
  constructor(
    private readonly db: Database,
    private readonly store: TriggerStore,
    private readonly accounts: AccountsService,
    private readonly revocations: Revocations,
    @Inject(Config) private readonly config: Config,
  ) {}

  @EnforcesRevocations()
  async endRevoked(): Promise<void> {
    for (const { id, account: accountId, grant } of await this.revocations.standings(await this.store.makers())) {
      // Most grants are seen to hold without reading the account.
      if (grant?.scopes.includes('trade') && !grant.paperOnly && (grant.accounts?.includes(accountId) ?? true))
        continue;
      const account = await this.accounts.find(accountId);
      if (!account || mayTrade(grant, account)) continue;
      await this.db.transaction(async (manager) => {
        await lockAccount(manager, accountId);
        const own = (await this.store.waitingOn([accountId], manager)).filter(({ makerId }) => makerId === id);
        await this.cancel(own, 'credential_ended', manager);
      });
      this.store.announce(accountId);
    }
  }

  /** Like pending orders, they must not open anything once the switch is lifted. */
  @OnKillSwitchEngaged()
  async cancelEntries(manager: EntityManager, { id }: Account): Promise<void> {
    const entries = (await this.store.waitingOn([id], manager)).filter(({ action }) => action === 'open');
    await this.cancel(entries, 'kill_switch', manager);
  }

  /**
   * Whatever waits in a backup may have fired since. Only one whose time is still to come cannot have, unless its group
   * did. Call it only while no gateway runs. Returns how many were cancelled.
   */
  async endAfterRestore(now: Date): Promise<number> {
    const isSafe = ({ firesAt, groupKey, action }: Trigger) =>
      firesAt !== null && firesAt > now && groupKey === null && action !== 'open';
    const doubtful = [...(await this.store.waitingOn()), ...(await this.store.firing())].filter((one) => !isSafe(one));
    await this.cancel(doubtful, 'restored', this.db.manager);
    return doubtful.length;
  }

  @OnAccountRemoval()
  removeWith(manager: EntityManager, _actor: Actor, { id }: Account): Promise<void> {
    return this.store.deleteOn(id, manager);
  }

  @Recurring({ name: 'Deleting old triggers', everyMs: 1000, idleMs: 3_600_000, oncePerCluster: true })
  async deleteOld(): Promise<'idle' | undefined> {
    const cutoff = new Date(Clock.nowMs() - this.config.RETENTION_DAYS * DAY_MS);
    return (await this.store.deleteEndedBefore(cutoff)) ? undefined : 'idle';
  }

  /** They stay due, so that a worker tells of those that need a notice. */
  private cancel(triggers: readonly Trigger[], reason: CancelReason, manager: EntityManager): Promise<void> {
    const dueAt = reason === 'kill_switch' ? null : Clock.now();
    const ids = triggers.map(({ id }) => id);
    return this.store.stopWaiting(ids, { state: 'cancelled', reason, dueAt }, manager);
  }
}
