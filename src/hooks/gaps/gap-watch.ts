import { Inject, Injectable } from '@nestjs/common';
import type { ResultSetHeader } from 'mysql2';
import { Database } from '../../platform/database/database.js';
import { Log } from '../../platform/log.js';
import { Notices } from '../../platform/notices.js';
import { repeat, type Repeating } from '../../platform/repeat.js';
import { BookStore } from '../../execution/lanes/lane-store.js';
import { isOpen } from '../../execution/lanes/lanes.js';
import { gapMessage, type Gap } from './gap-message.js';

const BEAT_MS = 1000;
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
  constructor(
    private readonly db: Database,
    private readonly books: BookStore,
    private readonly notices: Notices,
    @Inject(Log) private readonly log: Log,
  ) {}

  /** Only for a process whose port takes alerts, and only while it does. */
  start(): Repeating {
    return repeat('Noting that alerts are taken', BEAT_MS, this.log, () => this.beat());
  }

  private async beat(): Promise<void> {
    const renewal = `UPDATE intake_uptime SET up_at = ${NOW} WHERE up_at > ${RECENTLY}`;
    if ((await this.db.manager.query<ResultSetHeader>(renewal)).affectedRows > 0) return;
    const [gap] = await this.db.query<Gap>(
      `SELECT up_at AS \`from\`, ${NOW} AS \`to\` FROM intake_uptime WHERE up_at <= ${RECENTLY}`,
    );
    if (gap) for (const workspace of await this.books.workspacesWithOpenLanes()) await this.tell(workspace, gap);
    await this.db.query(`INSERT INTO intake_uptime VALUES (1, ${NOW}) ON DUPLICATE KEY UPDATE up_at = ${NOW}`);
  }

  private async tell(workspaceId: string, gap: Gap): Promise<void> {
    const [books, accounts, hooks] = await Promise.all([
      this.books.openIn(workspaceId),
      this.names('accounts WHERE workspace_id = ?', workspaceId),
      // A deleted hook has lost no alert.
      this.names("hooks WHERE workspace_id = ? AND status <> 'deleted'", workspaceId),
    ]);
    const lanes = books.flatMap(({ accountId, book }) =>
      book.lanes.filter(isOpen).flatMap((lane) => {
        const [account, hook] = [accounts.get(accountId), hooks.get(lane.hook)];
        return account !== undefined && hook !== undefined ? { ...lane, account, hook } : [];
      }),
    );
    if (lanes.length === 0) return;
    // Nodes that come back together find the same start, and so leave one notice.
    const subject = `${workspaceId}:${gap.from.getTime()}`;
    const message = gapMessage(gap, lanes);
    await this.notices.tell({ workspaceId, accountId: null, kind: 'alerts_missed', subject, message });
  }

  private async names(source: string, workspace: string): Promise<Map<string, string>> {
    const rows = await this.db.query<{ id: string; name: string }>(`SELECT id, name FROM ${source}`, [workspace]);
    return new Map(rows.map(({ id, name }) => [id, name]));
  }
}
