import { Clock } from '../../clock/clock.js';
import type { SymbolSpec, Tick } from '../../trading/records.js';
import type { Terminal } from '../terminal.js';

/** A symbol's rules are read again after this, and a symbol that the broker lacks is looked for again. */
const SPEC_KEPT_MS = 10_000;

/** Each part stays the same object until it changes, so that a change is found by comparing references. */
interface TrackedQuote {
  specReadAtMs: number;
  spec?: SymbolSpec;
  tick?: Tick;
}

/** The latest price and the rules of each symbol that a gateway follows. */
export class QuoteTracker {
  private readonly quotes = new Map<string, TrackedQuote>();

  get(symbol: string): Readonly<TrackedQuote> | undefined {
    return this.quotes.get(symbol);
  }

  keepOnly(symbols: readonly string[]): void {
    for (const symbol of this.quotes.keys()) if (!symbols.includes(symbol)) this.quotes.delete(symbol);
  }

  dropTick(symbol: string): void {
    const quote = this.quotes.get(symbol);
    if (quote) quote.tick = undefined;
  }

  async read(terminal: Terminal, symbol: string): Promise<void> {
    const quote = this.quotes.get(symbol) ?? { specReadAtMs: -Infinity };
    if (Clock.monotonicMs() - quote.specReadAtMs >= SPEC_KEPT_MS) {
      quote.spec = await terminal.symbol(symbol);
      quote.specReadAtMs = Clock.monotonicMs();
      this.quotes.set(symbol, quote);
    }
    const tick = quote.spec && (await terminal.tick(symbol));
    const { bid, ask, last } = quote.tick ?? {};
    if (!tick?.bid || !tick.ask) quote.tick = undefined;
    else if (tick.bid !== bid || tick.ask !== ask || tick.last !== last) quote.tick = tick;
  }
}
