import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { noSuch } from '../access/endpoint-dispatcher.js';
import { Database } from '../platform/database/database.js';
import { ApiError, invalid } from '../platform/errors.js';
import { grantOn, type Principal } from '../platform/principal.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { MAX_FEED_SYMBOLS, type PaperSettings, RelayedSymbol } from '../protocol/paper.js';
import type { Account } from './account.entity.js';
import { AccountsService } from './accounts.service.js';
import { PriceSource } from './price-source.entity.js';

export type FeedSettings = NonNullable<PaperSettings['feed']>;

/** Lets paper accounts follow the symbols and prices of a connected one. */
@Injectable()
export class PriceSourcesService {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountsService,
  ) {}

  /** The account to follow, if the caller can read it. */
  async source(caller: Principal, id: string, workspace?: string): Promise<Account> {
    const source = await this.accounts.find(id);
    const visible = source && grantOn(caller, source)?.scopes.includes('read');
    if (!visible || (workspace && source.workspaceId !== workspace)) throw noSuch('account');
    if (source.priceSourceId || 'walk' in source.settings)
      throw invalid('follows must name an account with prices of its own.');
    return source;
  }

  /**
   * The symbols and currency that a follower gets: `names`, or else the first symbols in Market Watch that have a
   * price. Nothing is stored.
   */
  async describe(source: Account, id: string, names: readonly string[] | undefined): Promise<FeedSettings> {
    const terminal = this.accounts.terminalOf(source);
    terminal.assertConnected();
    const catalogue = await terminal.call('symbols', {});
    const wanted = catalogue
      .filter(({ name, in_market_watch }) => names?.includes(name) ?? in_market_watch)
      .slice(0, MAX_FEED_SYMBOLS);
    // Asking for a tick waits for the first price of a symbol that was not in Market Watch.
    for (const { name: symbol } of wanted.filter(({ in_market_watch }) => !in_market_watch))
      await terminal.call('tick', { symbol }).catch(unlessTerminalFailed);
    const quotes = await terminal.call('quotes', { symbols: wanted.map(({ name }) => name) });
    const symbols = wanted
      .filter(({ name }) => quotes.some(({ symbol }) => symbol === name))
      .map((spec) => RelayedSymbol.parse(spec));
    const missing = names?.filter((name) => !symbols.some((symbol) => symbol.name === name)) ?? [];
    const { info } = await terminal.call('report', {});
    if (!info || symbols.length === 0 || missing.length > 0) {
      throw new ApiError(
        'no_such_symbol',
        'The account to follow has no price for some of the symbols. The field `missing` lists them.',
        {
          fields: { missing },
        },
      );
    }
    return { id, currency: info.currency, symbols };
  }

  async store(
    manager: EntityManager,
    source: Account,
    { id, symbols }: FeedSettings,
    endsAt: Date | null = null,
  ): Promise<void> {
    await manager.upsert(
      PriceSource,
      { id, sourceId: source.id, symbols: symbols.map(({ name }) => name), endsAt, lastQuotes: null },
      ['id'],
    );
  }

  /** The account to read this one's candles from: the one whose prices it follows, or else itself. */
  async chartOf(account: Account): Promise<Account> {
    const feed =
      account.priceSourceId && (await this.db.repository(PriceSource).findOneBy({ id: account.priceSourceId }));
    return (feed && (await this.accounts.find(feed.sourceId))) || account;
  }

  async setEnd(manager: EntityManager, id: string, endsAt: Date): Promise<void> {
    await manager.update(PriceSource, { id }, { endsAt });
  }

  async delete(id: string, manager = this.db.manager): Promise<void> {
    await manager.delete(PriceSource, { id });
  }
}
