import { TerminalFailure } from '../../protocol/failure.js';
import { NEW_YORK_CLOSE, toBrokerMs, zoneOffsetS, type BrokerClock } from '../../trading/broker-time.js';
import type { PaperBooks } from './books.js';
import { isInForce, type LastingFault } from './faults.js';
import { CONTRACTS, type Contract, type PaperInstrument } from './instruments.js';
import type { PricingTerms } from './money.js';
import type { QuoteSource, BidAsk } from './quote-source.js';

const CLOCK_SHIFT_S = 3600;
const CONTRACTS_BY_CODE = new Map(CONTRACTS.map((contract) => [contract.code, contract]));

/**
 * An account's books with the time and the prices of one instant. All steps of a trade share one, so that they agree.
 */
export class TradeContext implements PricingTerms {
  readonly clock: BrokerClock;
  /** Milliseconds on the broker's clock, which is some hours ahead of UTC. */
  readonly nowMsc: number;

  constructor(
    readonly books: PaperBooks,
    readonly quotes: QuoteSource,
    readonly nowUtcMs: number,
  ) {
    const offsetS = zoneOffsetS(NEW_YORK_CLOSE, nowUtcMs);
    // Under the `clock_shift` fault the offset is no zone's, so none is reported.
    this.clock = this.hasFault('clock_shift')
      ? { offsetS: offsetS + CLOCK_SHIFT_S }
      : { offsetS, zone: NEW_YORK_CLOSE };
    this.nowMsc = toBrokerMs(nowUtcMs, { offsetS: this.clock.offsetS });
  }

  get nowS(): number {
    return Math.floor(this.nowMsc / 1000);
  }

  get nowUtcS(): number {
    return Math.floor(this.nowUtcMs / 1000);
  }

  get currency(): string {
    const { feed, currency = 'USD' } = this.books.settings;
    return feed?.currency ?? currency;
  }

  get leverage(): number {
    return this.books.settings.leverage;
  }

  get isPriced(): boolean {
    return this.quotes.isLive(this.nowUtcMs);
  }

  relayedRate(contract: Contract): number | undefined {
    return this.quotes.rate?.(contract);
  }

  hasFault(condition: LastingFault): boolean {
    return this.books.faults.some((fault) => fault.kind === condition && isInForce(fault, this.nowUtcMs));
  }

  /** Undefined for a name that is not listed. */
  find(symbol: string): PaperInstrument | undefined {
    return this.books.bySymbol.get(symbol)?.instrument;
  }

  /** Like `find`, but throws `no_such_symbol`. Use it for names that come from a caller. */
  listed(symbol: string): PaperInstrument {
    const instrument = this.find(symbol);
    if (instrument) return instrument;
    const names = [...this.books.bySymbol.keys()].join(', ');
    throw new TerminalFailure('no_such_symbol', `The paper broker has no such symbol. It lists ${names}.`);
  }

  instrumentOf(record: { symbol: string }): PaperInstrument {
    return this.books.positionsIn(record.symbol).instrument;
  }

  quote(instrument: PaperInstrument): BidAsk {
    return this.held(instrument.name) ?? this.quotes.quote(instrument, this.nowUtcS);
  }

  pairQuote(code: string): BidAsk | undefined {
    const contract = CONTRACTS_BY_CODE.get(code);
    if (!contract) return undefined;
    return this.held(code + (this.books.settings.symbol_suffix ?? '')) ?? this.quotes.quote(contract, this.nowUtcS);
  }

  private held(symbol: string): BidAsk | undefined {
    return this.books.held.find((held) => held.symbol === symbol);
  }
}
