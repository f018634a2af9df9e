import Big from 'big.js';
import type { RiskPricing } from '../../market/risk-pricing.service.js';
import { snapToTick } from '../../trading/grid.js';
import type { SymbolSpec } from '../../trading/records.js';
import { losesAtStop } from '../../trading/risk.js';
import type { Measure } from '../../trading/sizing.js';
import type { Side } from '../../trading/vocabulary.js';
import type { DeliveryRun } from './delivery-run.js';

interface LotTerms {
  spec: SymbolSpec;
  side: Side;
  price: number;
  stop?: number;
}

/** What one lot loses, needs as margin or is worth, in the account's currency. Undefined where it cannot be told. */
export async function measureLot(
  { account, terminal }: DeliveryRun,
  pricing: RiskPricing,
  measure: Measure | undefined,
  { spec, side, price, stop }: LotTerms,
): Promise<number | undefined> {
  const lot = { symbol: spec.name, side, volume: 1, price };
  if (measure === 'margin') return (await terminal.call('margin', lot)) ?? undefined;
  if (measure === 'loss' && stop) {
    const pricer = await pricing.pricerFor(account, spec.name, [spec]);
    return losesAtStop({ side, price, sl: stop })
      ? ((await pricer.perLot({ ...lot, sl: stop })) ?? undefined)
      : undefined;
  }
  if (measure !== 'worth') return undefined;
  // MT5 has no call for a position's worth, so it is worked out from what a fall of 1% would cost.
  const closePrice = snapToTick(Big(price).times(0.99), spec);
  const profit = await terminal.call('profit', { ...lot, side: 'buy', closePrice });
  return profit ? Big(-profit).times(price).div(Big(price).minus(closePrice)).toNumber() : undefined;
}
