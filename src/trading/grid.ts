/** Arithmetic on lots and prices, in decimals: in floats, 0.29 / 0.01 rounds down to 28. */
import Big from 'big.js';
import type { SymbolSpec } from './records.js';

export type VolumeRules = Pick<SymbolSpec, 'volume_min' | 'volume_max' | 'volume_step'>;

/** Money, lots and most prices are whole numbers of these parts of 1. Floats add those exactly, and far faster than Big. */
const PARTS = 1e5;
/** With up to 15 digits, a float stands for one decimal only. */
const MAX_PARTS = 1e15;

export function sum(values: readonly number[]): number {
  let total = 0;
  for (const value of values) {
    const parts = Math.round(value * PARTS);
    total += parts;
    if (parts / PARTS !== value || Math.abs(parts) + Math.abs(total) >= MAX_PARTS)
      return values.reduce((exact, each) => exact.plus(each), Big(0)).toNumber();
  }
  return total / PARTS;
}

export function difference(a: number, b: number): number {
  return sum([a, -b]);
}

/**
 * The decimal that was meant: 1.10024 for 1.1002399999999999. No price, volume or amount at a broker has more than
 * 10 decimals or 14 digits, and the noise of float arithmetic lies beyond both.
 */
export function withoutBinaryTail(value: number): number {
  return Number.isInteger(value) ? value : Number(Number(value.toPrecision(14)).toFixed(10)) + 0;
}

export function isOnGrid(value: number, step: number): boolean {
  return Big(value).mod(step).eq(0);
}

export function floorToStep(value: Big.BigSource, step: number): number {
  return Big(value).div(step).round(0, Big.roundDown).times(step).toNumber();
}

export function snapToTick(price: Big.BigSource, symbol: Pick<SymbolSpec, 'tick_size' | 'digits'>): number {
  const { tick_size, digits } = symbol;
  return Big(price).div(tick_size).round(0, Big.roundHalfUp).times(tick_size).round(digits).toNumber();
}

/**
 * The lots that close `percent` of a position: rounded down, and leaving no rest below the minimum, which could
 * never be closed. Undefined when no such volume exists.
 */
export function closableShare(positionLots: number, percent: number, rules: VolumeRules): number | undefined {
  if (percent >= 100) return positionLots;
  const share = floorToStep(Big(positionLots).times(percent).div(100), rules.volume_step);
  const lots = Math.min(share, difference(positionLots, rules.volume_min));
  return lots >= rules.volume_min ? lots : undefined;
}

/** The most that one order can close of a position, leaving a rest that another order can close. */
export function nextCloseLots(positionLots: number, rules: VolumeRules): number {
  if (positionLots <= rules.volume_max) return positionLots;
  return Math.min(rules.volume_max, difference(positionLots, rules.volume_min));
}

export function roundMoney(amount: Big.BigSource, currencyDigits = 2): number {
  // Adding 0 turns -0 into 0.
  return Big(amount).round(currencyDigits, Big.roundHalfUp).toNumber() + 0;
}

export function weightedPrice(fills: readonly { volume: number; price: number }[]): number {
  const lots = sum(fills.map((fill) => fill.volume));
  if (lots === 0) return 0;
  const turnover = fills.reduce((total, fill) => total.plus(Big(fill.volume).times(fill.price)), Big(0));
  return turnover.div(lots).round(10).toNumber();
}
