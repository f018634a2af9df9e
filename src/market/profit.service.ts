import { Injectable } from '@nestjs/common';
import Big from 'big.js';
import type { Account } from '../accounts/account.entity.js';
import { roundMoney, sum } from '../trading/grid.js';
import { MarketService } from './market.service.js';
import type { ProfitQuery, ProfitView } from './profit.dto.js';
import { RiskPricing } from './risk-pricing.service.js';

/** What a trade makes or loses between two prices, by the terminal's own calculation. */
@Injectable()
export class ProfitService {
  constructor(
    private readonly market: MarketService,
    private readonly pricing: RiskPricing,
  ) {}

  async of(account: Account, { symbol, side, volume, price_open, price_close }: ProfitQuery): Promise<ProfitView> {
    const terminal = this.market.connectedTerminal(account);
    const spec = await this.market.specification(account, symbol);
    const [profit, pricer] = await Promise.all([
      terminal.call('profit', { symbol, side, volume, price: price_open, closePrice: price_close }),
      this.pricing.pricerFor(account, symbol, [spec]),
    ]);
    const { opening, closing } = pricer.commissionOn(symbol);
    const commission = roundMoney(Big(opening).plus(closing).times(volume).neg());
    return { profit, commission, net: profit === null ? null : sum([profit, commission]) };
  }
}
