import type { AccountChange, AccountFigures, FeedParts, OpenLists } from '../../protocol/feed.js';
import type { SymbolSpec, Tick } from '../../trading/records.js';
import type { QuoteTracker } from './quote-tracker.js';

/** What the host last read of an account. Each part stays the same object until it changes. */
export interface LatestReads {
  figures?: AccountFigures;
  lists?: OpenLists;
  quotes: QuoteTracker;
  hasDeals: boolean;
}

/** What one gateway follows of one account, and what it has been sent. */
export class Subscription {
  private figures: AccountFigures | undefined;
  private lists: OpenLists | undefined;
  private quotes = new Map<string, { tick: Tick; spec: SymbolSpec }>();
  private getsDeals = false;

  constructor(public parts: FeedParts) {}

  /** Every part is then sent afresh, since the gateway may have forgotten what it did not follow for a moment. */
  changeParts(parts: FeedParts): void {
    this.parts = parts;
    this.figures = this.lists = undefined;
    this.quotes = new Map();
    this.getsDeals &&= parts.deals;
  }

  /** What the gateway lacks, which from then on counts as sent. */
  takeNews(latest: LatestReads, deals: AccountChange['deals'] = []): Omit<AccountChange, 'account'> | undefined {
    const { parts } = this;
    const news: Omit<AccountChange, 'account'> = {};
    if (parts.figures && latest.figures && latest.figures !== this.figures)
      news.figures = this.figures = latest.figures;
    if (parts.lists && latest.lists && latest.lists !== this.lists) news.lists = this.lists = latest.lists;
    if (parts.deals && latest.hasDeals && !this.getsDeals) news.dealsBegin = this.getsDeals = true;
    if (parts.deals && deals.length > 0) news.deals = deals;

    for (const symbol of parts.symbols) {
      const { tick, spec } = latest.quotes.get(symbol) ?? {};
      const sent = this.quotes.get(symbol);
      if (!tick && this.quotes.delete(symbol)) (news.unpriced ??= []).push(symbol);
      if (!tick || !spec || tick === sent?.tick) continue;
      this.quotes.set(symbol, { tick, spec });
      (news.quotes ??= []).push({ symbol, tick, ...(spec !== sent?.spec && { spec }) });
    }
    return Object.keys(news).length > 0 ? news : undefined;
  }
}
