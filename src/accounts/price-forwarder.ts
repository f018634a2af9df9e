import { Injectable } from '@nestjs/common';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { ACCOUNT_CHANGED } from './account-events.js';
import { AccountRepository } from './account-repository.js';
import { AccountsService } from './accounts.service.js';
import { PriceSource } from './price-source.entity.js';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import type { RelayedQuote } from '../protocol/paper.js';
import { Terminals } from '../terminal/terminals.js';

/** Sends the quotes of each followed account to the hosts of the paper accounts that follow it. */
@Injectable()
export class PriceForwarder {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountsService,
    private readonly terminals: Terminals,
    private readonly accountRepository: AccountRepository,
    private readonly keyedTasks: KeyedTasks,
  ) {}

  @Recurring({
    name: 'Forwarding prices to paper accounts',
    everyMs: 500,
    idleMs: 30_000,
    wakeOn: [ACCOUNT_CHANGED],
    roles: ['worker', 'command'],
    oncePerCluster: true,
  })
  async forwardAll(): Promise<'idle' | undefined> {
    const followers = await this.accountRepository.priceFollowers();
    const inUse = new Set(followers.filter(({ running }) => Number(running) > 0).map(({ source }) => source));
    for (const id of inUse) {
      const hosts = followers.filter(({ source }) => source === id).map(({ host }) => host);
      void this.keyedTasks.run(`Forwarding the prices of ${id}`, () =>
        this.forward(id, hosts).catch(unlessTerminalFailed),
      );
    }
    return inUse.size > 0 ? undefined : 'idle';
  }

  private async forward(id: string, hosts: string[]): Promise<void> {
    const feed = await this.db.repository(PriceSource).findOneBy({ id });
    const quotes = feed && (await this.quotesOf(feed));
    if (!quotes) return;

    const sessions = hosts.flatMap((host) => this.terminals.link(host)?.session ?? []);
    await Promise.all(sessions.map((session) => session.call('paperQuotes', { feed: id, quotes })));
  }

  private async quotesOf({ id, sourceId, symbols, endsAt, lastQuotes }: PriceSource): Promise<RelayedQuote[] | null> {
    const hasEnded = () => endsAt !== null && endsAt <= Clock.now();
    if (hasEnded() && lastQuotes) return lastQuotes;
    const source = await this.accounts.find(sourceId);
    if (!source) return null;
    const quotes = await this.accounts.terminalOf(source).call('quotes', { symbols });
    if (!endsAt) return quotes;
    // Stored before they are sent, so that the prices which stay after the end are the last that any follower saw.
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
