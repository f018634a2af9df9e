/**
 * The broker counts prices in points and volumes in steps, because whole numbers add and compare exactly. Dividing one
 * by a power of ten gives the same double as parsing the decimal, so the way back is exact too.
 */
import type { Contract } from './instruments.js';

type PriceGrid = Pick<Contract, 'digits' | 'tickPoints'>;
type VolumeGrid = Pick<Contract, 'stepsPerLot' | 'maxLots' | 'minSteps'>;

/** Anything finer is a caller's float noise, which MT5 forgives too. */
const PARTS_PER_UNIT = 100_000;
/** Keeps a price, counted in parts of a point, within the whole numbers that a double holds. */
const MAX_POINTS = 1e10;

function withoutNoise(units: number): number {
  return Math.round(units * PARTS_PER_UNIT) / PARTS_PER_UNIT;
}

/** Whole for any quoted price. The weighted open price of a netted position can fall between two points. */
export function toPoints(price: number, grid: PriceGrid): number {
  return withoutNoise(price * 10 ** grid.digits);
}

export function toPrice(points: number, grid: PriceGrid): number {
  return points / 10 ** grid.digits;
}

export function isPlausiblePrice(price: number, grid: PriceGrid): boolean {
  const points = toPoints(price, grid);
  return points > 0 && points <= MAX_POINTS;
}

/** The price as the broker would quote it, or undefined if it never could. */
export function quotablePrice(price: number, grid: PriceGrid): number | undefined {
  const points = toPoints(price, grid);
  return isPlausiblePrice(price, grid) && points % grid.tickPoints === 0 ? toPrice(points, grid) : undefined;
}

export function toSteps(lots: number, grid: VolumeGrid): number {
  return withoutNoise(lots * grid.stepsPerLot);
}

export function toLots(steps: number, grid: VolumeGrid): number {
  return steps / grid.stepsPerLot;
}

/** The steps of a volume that one order may have, or undefined. */
export function orderSteps(lots: number, grid: VolumeGrid): number | undefined {
  const steps = toSteps(lots, grid);
  return Number.isInteger(steps) && steps >= (grid.minSteps ?? 1) && steps <= grid.maxLots * grid.stepsPerLot
    ? steps
    : undefined;
}

/** Rounds half a cent away from zero. Unlike big.js, it is cheap enough to run on every position at every read. */
export function roundToCent(amount: number): number {
  const cents = Math.round(withoutNoise(Math.abs(amount) * 100));
  // Adding 0 turns -0 into 0. An amount too large to count in cents has no fraction to round.
  return Number.isSafeInteger(cents) ? (Math.sign(amount) * cents) / 100 + 0 : amount;
}
