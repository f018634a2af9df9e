import { Injectable } from '@nestjs/common';
import Big from 'big.js';
import { Clock } from '../../clock/clock.js';
import { RiskPricing, type Pricer } from '../../market/risk-pricing.service.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { hasPriceToCompare } from '../pairing/fill-quality.js';
import type { TradeDraft } from '../pairing/trade-drafts.js';
import { firstEntryOf, firstStopOf, impliedLotValue } from '../pairing/trade-figures.js';
import type { AccountRecord } from '../record.entities.js';

/** For a trade that is younger, the terminal's exchange rate is still its own. */
const FRESH_MS = 3_600_000;
/** A trade without a stop is priced over a move of this share of its price. */
const TRIAL_MOVE = 0.001;

/** Puts a trade's first risk and its slippage into the account's money. A value is kept once it is known. */
@Injectable()
export class LotValues {
  constructor(private readonly pricing: RiskPricing) {}

  async addTo(trades: readonly TradeDraft[], terminal: RemoteTerminal, record: AccountRecord): Promise<TradeDraft[]> {
    const pricer = this.pricing.beforeCosts(terminal, record.currency);
    const valued: TradeDraft[] = [];
    // One at a time, so that an order finds the terminal free.
    for (const trade of trades) valued.push({ ...trade, lotValue: await valueOf(trade, pricer, record) });
    return valued;
  }
}

async function valueOf(trade: TradeDraft, pricer: Pricer, record: AccountRecord): Promise<number | null> {
  const { side, fills, seenStop, lotValue } = trade;
  // During the back-fill, an old trade whose end was on a later page has been valued at today's exchange rate.
  if (lotValue !== null && record.complete) return lotValue;
  const [first, stop] = [fills[0], firstStopOf(trade, seenStop)];
  if (stop === null && !fills.some(({ facts }) => hasPriceToCompare(facts))) return null;
  const implied = impliedLotValue(trade, record.currencyDigits);
  if (implied && Clock.nowMs() - first.at.getTime() > FRESH_MS) return implied;
  if (lotValue !== null) return lotValue;

  const price = firstEntryOf(trade)?.price ?? first.deal.price;
  const sl =
    stop ??
    Big(price)
      .times(side === 'buy' ? 1 - TRIAL_MOVE : 1 + TRIAL_MOVE)
      .prec(8)
      .toNumber();
  const loss = await pricer.perLot({ symbol: first.deal.symbol, side, price, sl });
  return loss ? Big(loss).div(Big(price).minus(sl).abs()).toNumber() : (implied ?? null);
}
