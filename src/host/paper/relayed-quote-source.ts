import { TerminalFailure } from '../../protocol/failure.js';
import { RelayedQuote } from '../../protocol/paper.js';
import type { Contract } from './instruments.js';
import type { QuoteSource, BidAsk } from './quote-source.js';

const STALE_MS = 5000;

/** Another account's prices, as a gateway passes them on. They are kept in memory only. */
export class RelayedQuoteSource implements QuoteSource {
  private readonly quotes = new Map<string, RelayedQuote>();
  private heardAtMs = 0;

  constructor(private readonly symbols: readonly string[]) {}

  take(quotes: readonly RelayedQuote[], nowMs: number): void {
    for (const quote of quotes) this.quotes.set(quote.symbol, quote);
    this.heardAtMs = nowMs;
  }

  isLive(utcMs: number): boolean {
    return utcMs - this.heardAtMs < STALE_MS && this.symbols.every((symbol) => this.quotes.has(symbol));
  }

  quote(contract: Contract): BidAsk {
    const { bid, ask } = this.latest(contract);
    return { bid, ask };
  }

  rate(contract: Contract): number {
    return this.latest(contract).rate;
  }

  walk(): undefined {
    return undefined;
  }

  private latest({ code }: Contract): RelayedQuote {
    const quote = this.quotes.get(code);
    if (!quote) throw new TerminalFailure('no_price', 'No price has come yet from the account that this one follows.');
    return quote;
  }
}
