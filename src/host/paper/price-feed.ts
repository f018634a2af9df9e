import type { Contract } from './instruments.js';
import { RandomWalk } from './random-walk.js';
import { toPoints, toPrice } from './units.js';

export interface Quote {
  bid: number;
  ask: number;
}

/** The moving prices that all of a host's paper accounts share. They tick once a second. */
export class PriceFeed {
  private readonly walks = new Map<string, RandomWalk>();
  private readonly latest = new Map<string, { utcS: number; quote: Quote }>();

  constructor(private readonly seed: number) {}

  walk(contract: Contract): RandomWalk {
    let walk = this.walks.get(contract.code);
    if (!walk) this.walks.set(contract.code, (walk = new RandomWalk(this.seed, contract)));
    return walk;
  }

  quote(contract: Contract, utcS: number): Quote {
    const latest = this.latest.get(contract.code);
    if (latest?.utcS === utcS) return latest.quote;

    const bid = this.walk(contract).bidAt(utcS);
    const quote = { bid, ask: toPrice(toPoints(bid, contract) + contract.spreadPoints, contract) };
    this.latest.set(contract.code, { utcS, quote });
    return quote;
  }
}
