import type { Server } from 'node:http';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { ResultSetHeader } from 'mysql2';
import { AccountRepository } from '../../accounts/account-repository.js';
import { Clock } from '../../clock/clock.js';
import { DELIVERY_FINISHED } from '../../execution/deliveries/delivery-events.js';
import { OwnershipStore } from '../../execution/lanes/ownership-store.js';
import { Database } from '../../platform/database/database.js';
import { Notices } from '../../platform/notices.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { gapMessage, type Gap } from './gap-message.js';

const BEAT_MS = 1000;
/** While no lane is open there is no exit to miss, so one beat vouches for this long ahead. */
const IDLE_BEAT_S = 10;
/** One pause between beats, and the 3 s for which TradingView waits. */
const SHORTEST_GAP_S = 4;
const NOW = 'UTC_TIMESTAMP(3)';
const RECENTLY = `${NOW} - INTERVAL ${SHORTEST_GAP_S} SECOND`;

/**
 * Tells owners of a time in which no node could store an alert. Nodes that can do so say it every second, so a crash,
 * a sleeping laptop and a MySQL that is away all leave the same trace, and the first node that is back finds it.
 */
@Injectable()
export class GapWatch {
  /** Until then, some lane is taken to be open without asking again. */
  private openUntilMs = 0;

  constructor(
    private readonly db: Database,
    private readonly ownerships: OwnershipStore,
    private readonly accounts: AccountRepository,
    private readonly notices: Notices,
    private readonly http: HttpAdapterHost,
  ) {}

  @Recurring({
    name: 'Noting that alerts are taken',
    everyMs: BEAT_MS,
    idleMs: IDLE_BEAT_S * 1000,
    wakeOn: [DELIVERY_FINISHED],
    roles: ['api'],
  })
  async beat(): Promise<'idle' | undefined> {
    if (!(this.http.httpAdapter.getHttpServer() as Server).listening) return undefined;
    if (Clock.monotonicMs() >= this.openUntilMs && (await this.ownerships.anyLaneIsOpen())) {
      this.openUntilMs = Clock.monotonicMs() + IDLE_BEAT_S * 1000;
    }
    const isIdle = Clock.monotonicMs() >= this.openUntilMs;
    const upAt = isIdle ? `${NOW} + INTERVAL ${IDLE_BEAT_S} SECOND` : NOW;
    const renewal = `UPDATE intake_uptime SET up_at = ${upAt} WHERE up_at > ${RECENTLY}`;
    if ((await this.db.manager.query<ResultSetHeader>(renewal)).affectedRows === 0) {
      const [gap] = await this.db.query<Gap>(
        `SELECT up_at AS \`from\`, ${NOW} AS \`to\` FROM intake_uptime WHERE up_at <= ${RECENTLY}`,
      );
      if (gap) for (const workspace of await this.ownerships.workspacesWithOpenLanes()) await this.tell(workspace, gap);
      await this.db.query(`INSERT INTO intake_uptime VALUES (1, ${upAt}) ON DUPLICATE KEY UPDATE up_at = ${upAt}`);
    }
    return isIdle ? 'idle' : undefined;
  }

  private async tell(workspaceId: string, gap: Gap): Promise<void> {
    const open = await this.ownerships.openLanesIn(workspaceId);
    const [accounts, hooks] = await Promise.all([
      this.accounts.namesOf(open.map(({ accountId }) => accountId)),
      // A deleted hook has lost no alert.
      this.db.query<{ id: string; name: string }>(
        "SELECT id, name FROM hooks WHERE workspace_id = ? AND status <> 'deleted'",
        [workspaceId],
      ),
    ]);
    const lanes = open.flatMap(({ accountId, owner, tag, symbol }) => {
      const account = accounts.get(accountId);
      const hook = hooks.find(({ id }) => id === owner.id);
      return account !== undefined && hook ? { tag, symbol, account, hook: hook.name } : [];
    });
    if (lanes.length === 0) return;
    // Nodes that come back together find the same start, and so leave one notice.
    const subject = `${workspaceId}:${gap.from.getTime()}`;
    const message = gapMessage(gap, lanes);
    const [only, another] = hooks.filter(({ id }) => open.some(({ owner }) => owner.id === id));
    const hook = another ? undefined : only?.id;
    await this.notices.tell({ workspaceId, accountId: null, kind: 'alerts_missed', subject, message, facts: { hook } });
  }
}
