import { Injectable } from '@nestjs/common';
import Big from 'big.js';
import type { Account } from '../accounts/account.entity.js';
import { ApiError, invalid } from '../platform/errors.js';
import { roundMoney, snapToTick, sum } from '../trading/grid.js';
import { stopsDistance } from '../trading/nearest-legal.js';
import { defaultPipSize } from '../trading/pips.js';
import { dealingPrice, type SymbolSpec } from '../trading/records.js';
import { closingAnchor, describeNearestStop, describeVolumeRules, type Anchor } from '../trading/rejection-facts.js';
import { riskForPercent, sizeForRisk } from '../trading/sizing.js';
import { MarketService } from './market.service.js';
import { RiskPricing } from './risk-pricing.service.js';
import type { SizeOrder, SizeView } from './sizing.dto.js';
import { stopPrice } from './stop-price.js';

@Injectable()
export class SizingService {
  constructor(
    private readonly market: MarketService,
    private readonly pricing: RiskPricing,
  ) {}

  async size(account: Account, asked: SizeOrder): Promise<SizeView> {
    const { symbol: name, side } = asked;
    const terminal = this.market.connectedTerminal(account);
    const [symbol, { info }] = await Promise.all([
      this.market.specification(account, name),
      terminal.call('report', {}),
    ]);
    if (!info) throw new ApiError('terminal_error', 'The terminal has not reported the balance yet. Try again.');

    const quote = asked.price === undefined ? await terminal.call('tick', { symbol: name }) : undefined;
    const price = quote ? dealingPrice(side, quote) : snapToTick(asked.price ?? 0, symbol);
    if (price <= 0) throw invalid(`price must be at least one tick, ${symbol.tick_size}.`);
    const from = quote ? closingAnchor(side, quote) : { name: "the order's price", price };
    const sl = stopPrice(asked, price, from, symbol);
    const pricer = await this.pricing.pricerFor(account, name, [symbol]);
    const stated = asked.commission_per_lot;
    const commission = stated === undefined ? pricer.commissionOn(name) : { opening: stated, closing: 0 };
    const lossPerLot = await pricer.perLot({ symbol: name, side, price, sl }, commission);
    if (!lossPerLot) throw new ApiError('terminal_error', 'The terminal cannot price the loss at this stop.');
    const riskAsked = asked.risk_amount ?? Math.max(0, riskForPercent(asked.risk_percent ?? 0, info));
    const size = sizeForRisk(riskAsked, lossPerLot, symbol);
    const calculation =
      `${riskAsked} at risk / ${roundMoney(lossPerLot)} lost per lot from ${price} to ${sl} = ${size.unroundedLots} ` +
      `lots, rounded down to ${size.lots} in steps of ${symbol.volume_step}.`;
    if (size.fit === 'too_small') {
      const advice = `That is below the minimum of ${symbol.volume_min}: risk more, or use a nearer stop.`;
      throw new ApiError('size_too_small', `${calculation} ${advice} ${describeVolumeRules(symbol)}`);
    }
    if (size.fit === 'too_large') {
      const advice = `That is above the maximum of ${symbol.volume_max} for one order: risk less, or use a wider stop.`;
      throw new ApiError('size_too_large', `${calculation} ${advice} ${describeVolumeRules(symbol)}`);
    }

    const margin = await terminal.call('margin', { symbol: name, side, volume: size.lots, price });
    return {
      symbol: name,
      side,
      volume: size.lots,
      price,
      sl,
      pip_size: defaultPipSize(symbol),
      currency: info.currency,
      risk_asked: riskAsked,
      risk: size.realRisk,
      loss_per_lot: roundMoney(lossPerLot),
      commission_per_lot: roundMoney(sum([commission.opening, commission.closing])),
      margin,
      margin_free: info.margin_free,
      calculation,
      warnings: [
        ...(margin !== null && margin > info.margin_free ? ['It needs more margin than is free.'] : []),
        ...stopWarnings(side, sl, from, symbol),
      ],
    };
  }
}

function stopWarnings(side: SizeOrder['side'], sl: number, from: Anchor, symbol: SymbolSpec) {
  const room = side === 'buy' ? Big(from.price).minus(sl) : Big(sl).minus(from.price);
  if (room.gte(stopsDistance(symbol))) return [];
  return [`The broker will refuse this stop. ${describeNearestStop(side, from, symbol)}`];
}
