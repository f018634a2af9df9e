import { PaperSettings, RelayedQuote } from '../../protocol/paper.js';
import { PriceFeed, type Feed } from './price-feed.js';
import { RelayedFeed } from './relayed-feed.js';

/** The feeds of one host's paper accounts. */
export class Feeds {
  private readonly common: PriceFeed;
  private readonly secret = new Map<string, PriceFeed>();
  private readonly relayed = new Map<string, RelayedFeed>();

  constructor(seed: number) {
    this.common = new PriceFeed(seed);
  }

  of({ feed, walk }: PaperSettings): Feed {
    if (feed) return remembered(this.relayed, feed.id, () => new RelayedFeed(feed.symbols.map(({ name }) => name)));
    return walk ? remembered(this.secret, walk.secret, () => new PriceFeed(walk.secret, walk.untilS)) : this.common;
  }

  relay(feed: string, quotes: readonly RelayedQuote[], nowMs: number): void {
    this.relayed.get(feed)?.take(quotes, nowMs);
  }
}

function remembered<Value>(known: Map<string, Value>, key: string, make: () => Value): Value {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
