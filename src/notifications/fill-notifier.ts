import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { CACHE_CLOCK, Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import { Notices } from '../platform/notices.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { Terminals } from '../terminal/terminals.js';
import { toBrokerMs } from '../trading/broker-time.js';
import type { Deal, Ticket } from '../trading/records.js';
import { plainName } from '../trading/vocabulary.js';
import { Watcher } from '../watcher/watcher.js';
import { dueRead, MAX_REACH_MS, type FillReads } from './fill-reads.js';

const MAX_WATCHED = 100_000;
/** An account that another worker has taken over is forgotten after this. */
const FORGET_MS = 60_000;

interface Watched extends FillReads {
  /** The times of the deals that have their notice. It only saves inserts: the notices' unique key keeps each to one. */
  told: Map<Ticket, number>;
}

/** Makes a notice of each deal. That costs reads of a terminal, so it is done only where a channel wants them. */
@Injectable()
export class FillNotifier {
  private readonly watched = new LRUCache<string, Watched>({
    max: MAX_WATCHED,
    ttl: FORGET_MS,
    perf: CACHE_CLOCK,
    updateAgeOnGet: true,
  });

  constructor(
    private readonly db: Database,
    private readonly accounts: AccountsService,
    private readonly notices: Notices,
    terminals: Terminals,
    watcher: Watcher,
  ) {
    terminals.onChange((id) => Object.assign(this.watched.peek(id) ?? {}, { changedAtMs: Clock.monotonicMs() }));
    watcher.register({
      name: 'Looking for fills',
      byTheClock: true,
      accounts: async () => {
        const wanting = `SELECT DISTINCT a.id FROM channels c JOIN accounts a ON a.workspace_id = c.workspace_id
          WHERE JSON_CONTAINS(c.topics, '"fill"') AND a.desired = 'running' LIMIT ${MAX_WATCHED}`;
        return (await db.query<{ id: string }>(wanting)).map(({ id }) => id);
      },
      perform: async (id) => {
        const watched = this.watched.get(id) ?? { changedAtMs: Clock.monotonicMs(), told: new Map() };
        this.watched.set(id, watched);
        const account = await accounts.find(id);
        if (account) await this.look(account, watched).catch(unlessTerminalFailed);
      },
    });
  }

  /** From the deals, so that a stop or a pending order that the broker fills counts too. */
  private async look(account: Account, watched: Watched): Promise<void> {
    const terminal = this.accounts.terminalOf(account);
    const { clock, isConnected } = terminal;
    const startedAtMs = Clock.monotonicMs();
    const due = dueRead(watched, startedAtMs);
    if (!clock || !isConnected || !due) return;
    // Before the read, so that a range too large for the host does not keep the short reads from their turn.
    if (due.forLateDeals) watched.searchedAtMs = startedAtMs;

    const { id, workspaceId } = account;
    const [first] = await this.db.query<{ since: Date | null }>(
      `SELECT MIN(created_at) AS since FROM channels WHERE workspace_id = ? AND JSON_CONTAINS(topics, '"fill"')`,
      [workspaceId],
    );
    const nowMsc = toBrokerMs(Clock.nowMs(), clock);
    const fromMsc = Math.max(first?.since ? toBrokerMs(first.since.getTime(), clock) : nowMsc, nowMsc - due.reachMs);
    const query = { fromS: Math.floor(fromMsc / 1000), toS: Math.floor((nowMsc + MAX_REACH_MS) / 1000) };
    for (const deal of await terminal.call('historyDeals', { query })) {
      if (!deal.symbol || deal.time_msc < fromMsc || watched.told.has(deal.ticket)) continue;
      const subject = `${id}:${deal.ticket}`;
      await this.notices.tell({ workspaceId, accountId: id, kind: 'fill', subject, message: describeFill(deal) });
      watched.told.set(deal.ticket, deal.time_msc);
    }
    watched.readAtMs = startedAtMs;
    if (!due.forLateDeals) return;
    for (const [ticket, timeMsc] of watched.told) if (timeMsc < fromMsc) watched.told.delete(ticket);
  }
}

const CAUSES: Partial<Record<Deal['reason'], string>> = {
  sl: ' by its stop loss',
  tp: ' by its take profit',
  so: ' by a stop-out',
};

function describeFill({ type, entry, reason, volume, symbol, price, profit }: Deal): string {
  const lots = `${volume} ${plainName(symbol)} at ${price}`;
  return entry === 'in'
    ? `${type === 'buy' ? 'Bought' : 'Sold'} ${lots}.`
    : `Closed ${lots}${CAUSES[reason] ?? ''}, with a result of ${profit}.`;
}
