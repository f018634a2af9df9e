import { TerminalFailure } from '../../protocol/failure.js';
import { NEW_YORK_CLOSE, toBrokerMs, zoneOffsetS, type BrokerClock } from '../../trading/broker-time.js';
import type { Books } from './books.js';
import { isInForce, type Condition } from './faults.js';
import { CONTRACTS, type Contract, type Instrument } from './instruments.js';
import type { Terms } from './money.js';
import type { Feed, Quote } from './price-feed.js';

const CLOCK_SHIFT_S = 3600;
const CONTRACTS_BY_CODE = new Map(CONTRACTS.map((contract) => [contract.code, contract]));

/** One account at one instant. All the steps of a trade use the same desk, so they agree on the time and the prices. */
export class Desk implements Terms {
  readonly clock: BrokerClock;
  /** On the broker's clock. */
  readonly nowMsc: number;

  constructor(
    readonly books: Books,
    readonly feed: Feed,
    readonly nowUtcMs: number,
  ) {
    const offsetS = zoneOffsetS(NEW_YORK_CLOSE, nowUtcMs);
    // A shifted clock follows no zone's rules.
    this.clock = this.holds('clock_shift') ? { offsetS: offsetS + CLOCK_SHIFT_S } : { offsetS, zone: NEW_YORK_CLOSE };
    this.nowMsc = toBrokerMs(nowUtcMs, { offsetS: this.clock.offsetS });
  }

  get nowS(): number {
    return Math.floor(this.nowMsc / 1000);
  }

  get nowUtcS(): number {
    return Math.floor(this.nowUtcMs / 1000);
  }

  get leverage(): number {
    return this.books.settings.leverage;
  }

  get isPriced(): boolean {
    return this.feed.isLive(this.nowUtcMs);
  }

  relayedRate(contract: Contract): number | undefined {
    return this.feed.rate?.(contract);
  }

  holds(condition: Condition): boolean {
    return this.books.faults.some((fault) => fault.kind === condition && isInForce(fault, this.nowUtcMs));
  }

  /** Undefined for a name that is not listed. */
  find(symbol: string): Instrument | undefined {
    return this.books.holdings.get(symbol)?.instrument;
  }

  /** For a name that a caller gave. */
  listed(symbol: string): Instrument {
    const instrument = this.find(symbol);
    if (instrument) return instrument;
    const names = [...this.books.holdings.keys()].join(', ');
    throw new TerminalFailure('no_such_symbol', `The paper broker has no such symbol. It lists ${names}.`);
  }

  instrumentOf(record: { symbol: string }): Instrument {
    return this.books.holding(record.symbol).instrument;
  }

  quote(instrument: Instrument): Quote {
    return this.held(instrument.name) ?? this.feed.quote(instrument, this.nowUtcS);
  }

  pairQuote(code: string): Quote | undefined {
    const contract = CONTRACTS_BY_CODE.get(code);
    if (!contract) return undefined;
    return this.held(code + (this.books.settings.symbol_suffix ?? '')) ?? this.feed.quote(contract, this.nowUtcS);
  }

  private held(symbol: string): Quote | undefined {
    return this.books.held.find((held) => held.symbol === symbol);
  }
}
