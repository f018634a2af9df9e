import { Injectable } from '@nestjs/common';
import Big from 'big.js';
import type { Account } from '../../accounts/account.entity.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Commissions } from '../../market/commissions.service.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { costsOf, distanceEarning, openingRateOf } from '../../trading/break-even.js';
import { ahead } from '../../trading/levels.js';
import type { Position, SymbolSpec } from '../../trading/records.js';
import { trialLots } from '../../trading/risk.js';
import { plainName } from '../../trading/vocabulary.js';

/** Exchange rates move what a tick is worth, but slowly. */
const KEEP_MS = 600_000;
const MAX_POSITIONS = 100_000;
const FIRST_TRY_TICKS = 100;

/** How far past its entry a position must close to pay for its commission, fees and swap. */
@Injectable()
export class BreakEvenCosts {
  private readonly known = new BoundedCache<string, number>({ max: MAX_POSITIONS, ttl: KEEP_MS });

  constructor(private readonly commissions: Commissions) {}

  /** In price. Throws a `TerminalFailure` if the terminal cannot tell. */
  async distanceFor(account: Account, terminal: RemoteTerminal, position: Position, spec: SymbolSpec): Promise<number> {
    const { identifier, symbol, type, volume, price_open, swap } = position;
    const key = [account.id, identifier, type, volume, price_open, swap].join();
    const known = this.known.get(key);
    if (known !== undefined) return known;

    const [deals, rates] = await Promise.all([
      terminal.call('historyDeals', { query: { position: identifier } }),
      this.commissions.of(account, terminal, symbol),
    ]);
    const openingRate = openingRateOf(position, deals);
    const distance = await distanceThatEarns(costsOf(position, openingRate, rates), terminal, position, spec);
    // While its own deal does not show, the account's usual rate stands in.
    if (openingRate !== undefined) this.known.set(key, distance);
    return distance;
  }
}

async function distanceThatEarns(costs: Big, terminal: RemoteTerminal, position: Position, spec: SymbolSpec) {
  if (costs.eq(0)) return 0;
  const corrected = async (tried: Big) =>
    distanceEarning(costs, tried, await earnedBy(tried, terminal, position, spec), spec.tick_size);
  // On a symbol such as USDJPY a tick's worth depends on the closing price, so the estimate is tried at that price.
  const estimate = await corrected(Big(spec.tick_size).times(FIRST_TRY_TICKS));
  return (await corrected(estimate)).toNumber();
}

/** What the position gains if it closes `distance` past its entry. */
async function earnedBy(distance: Big, terminal: RemoteTerminal, position: Position, spec: SymbolSpec): Promise<Big> {
  const { symbol, type: side, price_open: price, volume } = position;
  const closePrice = ahead(side, price, distance).toNumber();
  const profit = await terminal.call('profit', { symbol, side, volume: trialLots(spec), price, closePrice });
  if (profit && profit > 0) return Big(profit).times(volume).div(trialLots(spec));
  if (spec.tick_value > 0) return distance.div(spec.tick_size).times(spec.tick_value).times(volume);
  const problem = `The terminal cannot price ${plainName(symbol)}, so a break-even stop does not cover the costs yet.`;
  throw new TerminalFailure('terminal_error', problem);
}
