import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { In, Like } from 'typeorm';
import { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { Notice } from '../platform/notice.entity.js';
import { Notices } from '../platform/notices.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { Terminals } from '../terminal/terminals.js';
import { toBrokerMs } from '../trading/broker-time.js';
import type { Deal, Ticket } from '../trading/records.js';
import { plainName } from '../trading/vocabulary.js';
import { Watcher, type Duty } from '../watcher/watcher.js';
import type { ChannelTopic } from './topics.js';

const MAX_WATCHED = 100_000;
const DAY_S = 86_400;
/** Deals reach history late, so it is read this far back, and again for this long after a change. */
const REACH_MS = 60_000;
/** How far back a worker looks that takes an account over. */
const CATCH_UP_MS = 3_600_000;

interface Watched {
  changedAtMs: number;
  readAtMs?: number;
  told: Set<Ticket>;
  /** Since when it has not been connected. */
  awaySinceMs?: number;
  /** The subject of a `terminal_down` that no `terminal_back` has followed. Undefined until that was looked up. */
  outage?: string | null;
}

/** Notices that cost reads of a terminal. They are made only for workspaces with a channel that wants them. */
@Injectable()
export class Lookout {
  private readonly watched = new LRUCache<string, Watched>({ max: MAX_WATCHED, ttl: REACH_MS, updateAgeOnGet: true });

  constructor(
    private readonly db: Database,
    private readonly accounts: AccountsService,
    private readonly notices: Notices,
    @Inject(Config) private readonly config: Config,
    terminals: Terminals,
    watcher: Watcher,
  ) {
    terminals.onChange((account) => Object.assign(this.watched.peek(account) ?? {}, { changedAtMs: Date.now() }));
    const duty = (topic: ChannelTopic, look: (account: Account, watched: Watched) => Promise<void>): Duty => ({
      name: `Looking out for the topic ${topic}`,
      byTheClock: true,
      accounts: async () => {
        const wanting = `SELECT DISTINCT a.id FROM channels c JOIN accounts a ON a.workspace_id = c.workspace_id
          WHERE JSON_CONTAINS(c.topics, ?) AND a.desired = 'running' LIMIT ${MAX_WATCHED}`;
        return (await db.query<{ id: string }>(wanting, [JSON.stringify(topic)])).map(({ id }) => id);
      },
      perform: async (id) => {
        const watched = this.watched.get(id) ?? { changedAtMs: Date.now(), told: new Set() };
        this.watched.set(id, watched);
        const account = await accounts.find(id);
        if (account) await look(account, watched).catch(unlessTerminalFailed);
      },
    });
    watcher.register(duty('fill', (account, watched) => this.lookForFills(account, watched)));
    watcher.register(duty('terminal', (account, watched) => this.lookAtTerminal(account, watched)));
  }

  /** From the deals, so that a stop or a pending order that the broker fills counts too. */
  private async lookForFills(account: Account, watched: Watched): Promise<void> {
    const terminal = this.accounts.terminalOf(account);
    const { clock, isConnected } = terminal;
    const { changedAtMs, readAtMs = 0 } = watched;
    const nowMs = Date.now();
    const isDue = changedAtMs >= readAtMs || (nowMs - changedAtMs < REACH_MS && nowMs - readAtMs > REACH_MS / 12);
    if (!clock || !isConnected || !isDue) return;

    const { id, workspaceId } = account;
    const [first] = await this.db.query<{ since: Date | null }>(
      `SELECT MIN(created_at) AS since FROM channels WHERE workspace_id = ? AND JSON_CONTAINS(topics, '"fill"')`,
      [workspaceId],
    );
    const fromMsc = toBrokerMs(
      Math.max(first?.since?.getTime() ?? nowMs, readAtMs - REACH_MS, nowMs - CATCH_UP_MS),
      clock,
    );
    const fromS = Math.floor(fromMsc / 1000);
    const deals = await terminal.call('historyDeals', { query: { fromS, toS: fromS + DAY_S } });
    for (const deal of deals.filter(
      ({ ticket, symbol, time_msc }) => symbol && time_msc >= fromMsc && !watched.told.has(ticket),
    )) {
      await this.notices.tell({
        workspaceId,
        accountId: id,
        kind: 'fill',
        subject: `${id}:${deal.ticket}`,
        message: describeFill(deal),
      });
    }
    Object.assign(watched, { readAtMs: nowMs, told: new Set(deals.map(({ ticket }) => ticket)) });
  }

  private async lookAtTerminal(account: Account, watched: Watched): Promise<void> {
    const { id, workspaceId } = account;
    const { status } = this.accounts.view(account);
    if (watched.outage === undefined) watched.outage = await this.openOutage(id);
    watched.awaySinceMs =
      status === 'connected' || account.desired === 'stopped' ? undefined : (watched.awaySinceMs ?? Date.now());
    if (watched.outage && status === 'connected') {
      await this.notices.tell({
        workspaceId,
        accountId: id,
        kind: 'terminal_back',
        subject: watched.outage,
        message: 'The terminal is connected again.',
      });
      watched.outage = null;
    } else if (!watched.outage && Date.now() - (watched.awaySinceMs ?? Infinity) >= this.config.TERMINAL_DOWN_MS) {
      const subject = `${id}:${Date.now()}`;
      await this.notices.tell({
        workspaceId,
        accountId: id,
        kind: 'terminal_down',
        subject,
        message: `The terminal is not connected (${status}). No order, exit or loss limit reaches the account.`,
      });
      watched.outage = subject;
    }
  }

  private async openOutage(account: string): Promise<string | null> {
    const where = { kind: In(['terminal_down', 'terminal_back']), subject: Like(`${account.replace('_', '\\_')}:%`) };
    const last = await this.db.repository(Notice).findOne({ where, order: { id: 'DESC' } });
    return last?.kind === 'terminal_down' ? last.subject : null;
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
