import { Inject, Injectable } from '@nestjs/common';
import { ACCOUNT_CHANGED } from '../accounts/account-events.js';
import { Clock } from '../clock/clock.js';
import { LIMITS_SET } from '../guard/guarded-accounts.js';
import { Config } from '../platform/config.js';
import { Notices, onceEvery } from '../platform/notices.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { sha256 } from '../platform/secrets.js';
import { TERMINAL_STATUS_CHANGED, Terminals } from '../terminal/terminals.js';
import { CopierLookup } from './copier-lookup.js';
import { followerUnconfirmed, leaderDown } from './copier-messages.js';
import { COPIER_CHANGED, CopierStore } from './copier-store.js';
import { holdersIn, OpenCopies } from './open-copies.js';

/** Both tasks are woken by events, and after any that may have been lost. */
const IDLE_MS = 3_600_000;
const LEADER_DOWN_AT_MOST_EVERY_MS = 60_000;

/** Tells owners of what keeps a copier from working, before a trade is missed for it. */
@Injectable()
export class CopierNotifier {
  /** By leader: since when it is down, on the monotonic clock, or that its outage has been dealt with. */
  private outages = new Map<string, number | 'told'>();

  constructor(
    private readonly store: CopierStore,
    private readonly lookup: CopierLookup,
    private readonly copies: OpenCopies,
    private readonly terminals: Terminals,
    private readonly notices: Notices,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Recurring({
    name: 'Looking for followers that wait for a person',
    everyMs: 1000,
    idleMs: IDLE_MS,
    wakeOn: [COPIER_CHANGED, LIMITS_SET],
    oncePerCluster: true,
  })
  async tellOfUnconfirmed(): Promise<'idle'> {
    for (const workspaceId of new Set((await this.store.all()).map((copier) => copier.workspaceId))) {
      const copiers = await this.lookup.views(await this.store.inWorkspaces([workspaceId]));
      for (const { id, followers } of copiers) {
        for (const { account, to_confirm } of followers.filter((each) => each.to_confirm.length > 0)) {
          const objections = to_confirm.map(({ reason }) => reason);
          await this.notices.tellIfNew({
            workspaceId,
            accountId: account,
            kind: 'follower_unconfirmed',
            subject: sha256(JSON.stringify([id, account, objections])),
            message: followerUnconfirmed(id, objections),
            facts: { copier: id },
          });
        }
      }
    }
    return 'idle';
  }

  /** A leader that was stopped on purpose counts too, since whoever stopped it may not have thought of the copies. */
  @Recurring({
    name: 'Looking for leaders that are down',
    everyMs: 1000,
    idleMs: IDLE_MS,
    wakeOn: [ACCOUNT_CHANGED, TERMINAL_STATUS_CHANGED],
    oncePerCluster: true,
  })
  async tellOfLeadersDown(): Promise<'idle' | undefined> {
    const lasting = new Map<string, number | 'told'>();
    for (const leader of await this.store.leaders()) {
      if (this.terminals.find(leader).isConnected) continue;
      const outage = this.outages.get(leader) ?? Clock.monotonicMs();
      const isDue = outage !== 'told' && Clock.monotonicMs() - outage >= this.config.TERMINAL_DOWN_MS;
      if (isDue) await this.tellOfOutage(leader);
      lasting.set(leader, isDue ? 'told' : outage);
    }
    this.outages = lasting;
    // No event announces that an outage has lasted long enough to be told.
    return [...lasting.values()].every((outage) => outage === 'told') ? 'idle' : undefined;
  }

  private async tellOfOutage(leader: string): Promise<void> {
    for (const copier of await this.store.ledBy(leader)) {
      const { id, workspaceId } = copier;
      const holders = holdersIn(await this.copies.of(workspaceId, [copier]), id);
      if (holders === 0) continue;
      await this.notices.tell({
        workspaceId,
        accountId: leader,
        kind: 'leader_down',
        subject: onceEvery(LEADER_DOWN_AT_MOST_EVERY_MS, id),
        message: leaderDown(id, holders),
        facts: { copier: id },
      });
    }
  }
}
