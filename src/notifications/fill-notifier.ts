import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../accounts/account-repository.js';
import { Clock } from '../clock/clock.js';
import { ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../feed/consumer.js';
import { describeDeal } from '../overview/notices/fills.js';
import { Database } from '../platform/database/database.js';
import { Notices } from '../platform/notices.js';
import { TerminalFailure } from '../protocol/failure.js';
import { Terminals } from '../terminal/terminals.js';
import { toUtcMs } from '../trading/broker-time.js';
import type { Deal } from '../trading/records.js';

export const TELLING_OF_FILLS = 'Telling of fills';

/** After a longer outage, older fills are no news. */
const MAX_AGE_MS = 86_400_000;
const MAX_WORKSPACES = 100_000;
const WANTS_FILLS = `JSON_CONTAINS(topics, '"fill"')`;

/** Makes a notice of each deal where a channel wants them, so that a stop or a pending order that fills counts too. */
@Injectable()
export class FillNotifier implements FeedConsumer {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountRepository,
    private readonly terminals: Terminals,
    private readonly notices: Notices,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest[]> {
    const workspaces = await this.db.query<{ id: string }>(
      `SELECT DISTINCT workspace_id AS id FROM channels WHERE ${WANTS_FILLS} LIMIT ${MAX_WORKSPACES}`,
    );
    if (workspaces.length === 0) return [];
    const accounts = await this.accounts.idsInWorkspaces(
      workspaces.map(({ id }) => id),
      only,
    );
    return accounts.map((account) => ({ account, data: undefined }));
  }

  /** A deal that comes twice gets one notice, by the notices' unique key. */
  @ConsumesFeed({ name: TELLING_OF_FILLS, on: [], dealCursor: 'fills' })
  async tell({ id }: LiveAccount, _data: undefined, deals: readonly Deal[]): Promise<void> {
    const fills = deals.filter(({ symbol }) => symbol);
    const account = fills.length > 0 && (await this.accounts.find(id));
    if (!account) return;
    const { workspaceId, hostId } = account;
    const { clock } = this.terminals.of(id, hostId);
    // After a failure the feed hands the same deals over again.
    if (!clock) throw new TerminalFailure('terminal_error', "The broker's clock has not been measured yet.");

    const [first] = await this.db.query<{ since: Date | null }>(
      `SELECT MIN(COALESCE(fills_since, created_at)) AS since FROM channels WHERE workspace_id = ? AND ${WANTS_FILLS}`,
      [workspaceId],
    );
    if (!first?.since) return;
    const fromMs = Math.max(first.since.getTime(), Clock.nowMs() - MAX_AGE_MS);
    for (const deal of fills) {
      const filledMs = toUtcMs(deal.time_msc, clock);
      if (filledMs < fromMs) continue;
      await this.notices.tell({
        workspaceId,
        accountId: id,
        kind: 'fill',
        subject: `${id}:${deal.ticket}`,
        message: describeFill(deal),
        facts: { symbol: deal.symbol, filled_at: new Date(filledMs).toISOString() },
      });
    }
  }
}

function describeFill(deal: Deal): string {
  return `${describeDeal(deal)}${deal.entry === 'in' ? '' : `, with a result of ${deal.profit}`}.`;
}
