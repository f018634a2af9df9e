import { Injectable } from '@nestjs/common';
import { AccountsService } from './accounts.service.js';
import { PriceSource } from './price-source.entity.js';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { RelayedQuote } from '../protocol/paper.js';
import { Terminals } from '../terminal/terminals.js';
import { Watcher } from '../watcher/watcher.js';

const MAX_FEEDS = 10_000;

/** Carries prices from the accounts that are followed to the hosts of their followers. */
@Injectable()
export class PriceForwarder {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountsService,
    private readonly terminals: Terminals,
    watcher: Watcher,
  ) {
    watcher.register({
      name: 'Relaying prices',
      byTheClock: true,
      accounts: async () => {
        const used = `SELECT DISTINCT feed_id AS id FROM accounts WHERE feed_id IS NOT NULL AND desired = 'running' LIMIT ${MAX_FEEDS}`;
        return (await db.query<{ id: string }>(used)).map(({ id }) => id);
      },
      perform: (feed) => this.relay(feed).catch(unlessTerminalFailed),
    });
  }

  private async relay(id: string): Promise<void> {
    const feed = await this.db.repository(PriceSource).findOneBy({ id });
    const quotes = feed && (await this.quotesOf(feed));
    if (!quotes) return;
    const hosts = await this.db.query<{ id: string }>('SELECT DISTINCT host_id AS id FROM accounts WHERE feed_id = ?', [
      id,
    ]);
    const sessions = hosts.flatMap((host) => this.terminals.link(host.id)?.session ?? []);
    await Promise.all(sessions.map((session) => session.call('paperQuotes', { feed: id, quotes })));
  }

  private async quotesOf({ id, sourceId, symbols, endsAt, lastQuotes }: PriceSource): Promise<RelayedQuote[] | null> {
    const hasEnded = () => endsAt !== null && endsAt <= Clock.now();
    if (hasEnded() && lastQuotes) return lastQuotes;
    const source = await this.accounts.find(sourceId);
    if (!source) return null;
    const quotes = await this.accounts.terminalOf(source).call('quotes', { symbols });
    if (!endsAt) return quotes;
    // Stored before anyone sees them, so that the last prices that were seen are the ones that stay.
    const whole = [
      ...(lastQuotes ?? []).filter((old) => !quotes.some(({ symbol }) => symbol === old.symbol)),
      ...quotes,
    ];
    const stored = await this.db
      .table(PriceSource)
      .update({ lastQuotes: whole }, 'id = ? AND (last_quotes IS NULL OR ends_at > ?)', [id, Clock.now()]);
    return stored ? whole : null;
  }
}
