import Big from 'big.js';
import { floorToStep, roundMoney, type VolumeRules } from './grid.js';
import type { AccountInfo, SymbolSpec } from './records.js';

interface RiskSize {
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

/** Rounded down to the volume step. A sender's number can have a binary tail: 0.29999999999999993 means 0.3. */
export function lotsOnStep(lots: Big.BigSource, { volume_step }: Pick<SymbolSpec, 'volume_step'>): number {
  return floorToStep(Big(lots).round(10), volume_step);
}

export const SIZE_KINDS = ['lots', 'risk_percent', 'risk_amount'] as const;

/**
 * How large an entry is to be. `margin_percent` is the margin as a part of the balance, and `lots_per_10000` is lots for
 * each 10,000 of it. A `worth` is the position's full value, in money or as a part of the equity. `position_percent` is
 * a part of the lots that are held already.
 */
export interface Size {
  kind:
    | (typeof SIZE_KINDS)[number]
    | 'margin_percent'
    | 'lots_per_10000'
    | 'worth_amount'
    | 'worth_percent'
    | 'position_percent';
  value: number;
}

export type Measure = 'loss' | 'margin' | 'worth';

const MEASURES: Partial<Record<string, Measure>> = {
  risk_percent: 'loss',
  risk_amount: 'loss',
  margin_percent: 'margin',
  worth_amount: 'worth',
  worth_percent: 'worth',
};

/** What has to be known of one lot to turn this size into lots. */
export function measureOf({ kind }: { kind: string }): Measure | undefined {
  return MEASURES[kind];
}

/** Whether the size is worked out from the loss at the stop, and so needs one. */
export function isRisk({ kind }: { kind: string }): boolean {
  return MEASURES[kind] === 'loss';
}

export interface SizeBasis {
  info: Pick<AccountInfo, 'balance' | 'equity' | 'currency'>;
  /** What one lot loses at the stop, needs as margin or is worth: whichever `measureOf` names. */
  perLot?: number;
  /** The lots that are held on the entry's side. */
  heldLots?: number;
}

/** The lots before rounding, with the sum written out. Undefined if it needs `perLot` and has none. */
export function lotsForSize(
  { kind, value }: Size,
  { info, perLot, heldLots = 0 }: SizeBasis,
): { lots: Big; sum: string } | undefined {
  const percentOf = (base: number) => Big(Math.max(0, base)).times(value).div(100);
  const dividing = (money: Big.BigSource, what: string, each: string) =>
    perLot
      ? {
          lots: Big(money).div(perLot),
          sum: `${roundMoney(money)} ${info.currency}${what} / ${roundMoney(perLot)} ${each}`,
        }
      : undefined;
  switch (kind) {
    case 'lots':
      return { lots: Big(value), sum: `${value} lots` };
    case 'lots_per_10000':
      return { lots: percentOf(info.balance).div(100), sum: `${value} lots for each 10000 of ${info.balance}` };
    case 'position_percent':
      return { lots: percentOf(heldLots), sum: `${value}% of the ${heldLots} lots held` };
    case 'risk_amount':
      return dividing(value, ' at risk', 'lost per lot at the stop');
    case 'risk_percent': {
      const what = ` at risk (${value}% of ${Math.min(info.balance, info.equity)})`;
      return dividing(Math.max(0, riskForPercent(value, info)), what, 'lost per lot at the stop');
    }
    case 'margin_percent':
      return dividing(percentOf(info.balance), ` of margin (${value}% of ${info.balance})`, 'of margin per lot');
    case 'worth_amount':
      return dividing(value, '', 'that a lot is worth');
    case 'worth_percent':
      return dividing(percentOf(info.equity), ` (${value}% of ${info.equity})`, 'that a lot is worth');
  }
}
