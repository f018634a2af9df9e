import Big from 'big.js';
import { floorToStep, roundMoney, type VolumeRules } from './grid.js';
import type { SymbolSpec } from './records.js';

export interface RiskSize {
  /** Rounded down to the volume step, so the real risk never passes the one asked for. */
  lots: number;
  unroundedLots: number;
  realRisk: number;
  fit: 'ok' | 'too_small' | 'too_large';
}

/** `lossPerLot` is what one lot loses at the stop, costs included, in the currency of `risk`. It must be above 0. */
export function sizeForRisk(risk: number, lossPerLot: number, rules: VolumeRules): RiskSize {
  const exact = Big(risk).div(lossPerLot);
  const lots = floorToStep(exact, rules.volume_step);
  return {
    lots,
    unroundedLots: exact.round(4, Big.roundDown).toNumber(),
    realRisk: roundMoney(Big(lots).times(lossPerLot)),
    fit: lots < rules.volume_min ? 'too_small' : lots > rules.volume_max ? 'too_large' : 'ok',
  };
}

/** For a terminal that cannot price the loss itself. Less exact: the tick's value moves with the price. */
export function lossPerLotByTicks(
  entry: number,
  sl: number,
  symbol: Pick<SymbolSpec, 'tick_size' | 'tick_value_loss'>,
) {
  return Big(entry).minus(sl).abs().div(symbol.tick_size).times(symbol.tick_value_loss).toNumber();
}

/** Open losses are already spent and open gains not yet earned, so the lower of the two is the base. */
export function riskForPercent(percent: number, account: { balance: number; equity: number }): number {
  return Big(Math.min(account.balance, account.equity)).times(percent).div(100).round(2, Big.roundDown).toNumber();
}
