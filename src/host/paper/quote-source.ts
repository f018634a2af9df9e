import type { Contract } from './instruments.js';
import { RandomWalk } from './random-walk.js';
import { toPoints, toPrice } from './units.js';

export interface BidAsk {
  bid: number;
  ask: number;
}

const LONGEST_RUN_S = 90 * 86_400;

/** Where a paper account's prices come from. */
export interface QuoteSource {
  /** While this is false, the account prices and trades nothing. */
  isLive(utcMs: number): boolean;
  quote(contract: Contract, utcS: number): BidAsk;
  /** The price history, for candles. Relayed prices have none. */
  walk(contract: Contract): RandomWalk | undefined;
  /** The account currency for one unit of the profit currency, where no listed pair gives it. */
  rate?(contract: Contract): number;
}

/** Moving prices, the same for all accounts with the same seed. They tick once a second. */
export class RandomQuoteSource implements QuoteSource {
  private readonly walks = new Map<string, RandomWalk>();
  private readonly latest = new Map<string, { utcS: number; quote: BidAsk }>();

  constructor(
    private readonly seed: number | string,
    private readonly untilS = Infinity,
  ) {}

  isLive(): boolean {
    return true;
  }

  walk(contract: Contract): RandomWalk {
    let walk = this.walks.get(contract.code);
    if (!walk)
      this.walks.set(
        contract.code,
        (walk = new RandomWalk(
          this.seed,
          contract,
          this.untilS === Infinity ? undefined : this.untilS - LONGEST_RUN_S,
        )),
      );
    return walk;
  }

  quote(contract: Contract, utcS: number): BidAsk {
    const latest = this.latest.get(contract.code);
    if (latest?.utcS === utcS) return latest.quote;

    const bid = this.walk(contract).bidAt(Math.min(utcS, this.untilS));
    const quote = { bid, ask: toPrice(toPoints(bid, contract) + contract.spreadPoints, contract) };
    this.latest.set(contract.code, { utcS, quote });
    return quote;
  }
}
