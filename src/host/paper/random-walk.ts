/**
 * A price for every second there has been or will be, computed and never stored.
 *
 * Time is cut into spans of about twelve days, whose ends are scattered around the usual price. Within a span the walk
 * is a Brownian bridge made by midpoint displacement: halve the span, move its middle by hashed noise, and go on in the
 * half that holds the second asked for. So ticks, candles and a restarted host all see the same prices.
 */
import { hash } from 'node:crypto';
import type { Contract } from './instruments.js';
import { toPoints, toPrice } from './units.js';

const SPAN_S = 2 ** 20;
const YEAR_S = 365 * 86_400;
/** Uniform noise between minus and plus this has a variance of 1. */
const NOISE_BOUND = Math.sqrt(3);
/**
 * How far all further halvings together can lift a piece above its ends, in units of the first one's displacement.
 * Each is smaller by √2, and as their peaks fall between one another's, at most 2/3 of the geometric sum adds up.
 */
const REACH = (NOISE_BOUND * 2) / 3 / (1 - Math.SQRT1_2);

export class RandomWalk {
  /** A signed 32-bit integer for each second. */
  private readonly draw: (utcS: number) => number;
  private readonly volatilityPerRootS: number;

  constructor(
    seed: number | string,
    private readonly contract: Contract,
    /**
     * If given, the walk starts at the usual price at this time and does not revert to it, which traders could exploit.
     */
    private readonly originS?: number,
  ) {
    const key = Buffer.from(`${seed} ${contract.code}`).reduce((mixed, byte) => scramble(mixed + byte), 0);
    // A numeric seed can be worked out from the prices. A secret one cannot, but is slower to hash.
    this.draw =
      typeof seed === 'number'
        ? (utcS) => scramble(scramble(utcS) ^ key)
        : (utcS) => hash('sha256', `${seed} ${contract.code} ${utcS}`, 'buffer').readInt32BE();
    this.volatilityPerRootS = contract.yearlyVolatility / Math.sqrt(YEAR_S);
  }

  bidAt(utcS: number): number {
    return this.toBid(this.heightAt(utcS));
  }

  /** The highest and lowest bid of all the seconds from `fromS` to `toS`, both included. */
  extremes(fromS: number, toS: number): { high: number; low: number } {
    return { high: this.toBid(this.peak(fromS, toS, 1)), low: this.toBid(-this.peak(fromS, toS, -1)) };
  }

  /** The logarithm of the price over the usual one. */
  private heightAt(utcS: number): number {
    let startS = Math.floor(utcS / SPAN_S) * SPAN_S;
    let left = this.anchor(startS);
    let right = this.anchor(startS + SPAN_S);
    for (let halfS = SPAN_S / 2; startS < utcS; halfS /= 2) {
      const middle = this.midpoint(startS, halfS, left, right);
      if (utcS < startS + halfS) {
        right = middle;
      } else {
        left = middle;
        startS += halfS;
      }
    }
    return left;
  }

  /** Branch and bound, so that a month costs little more than a minute. A `sign` of -1 turns the walk upside down. */
  private peak(fromS: number, toS: number, sign: 1 | -1): number {
    let best = -Infinity;
    const search = (startS: number, widthS: number, left: number, right: number): void => {
      if (startS > toS || startS + widthS <= fromS) return;
      if (startS >= fromS) best = Math.max(best, sign * left);
      const halfS = widthS / 2;
      if (widthS === 1 || Math.max(sign * left, sign * right) + REACH * this.displacement(halfS) <= best) return;

      const middle = this.midpoint(startS, halfS, left, right);
      // The higher half first: the sooner `best` rises, the more is skipped.
      const leftFirst = sign * left >= sign * right;
      if (leftFirst) search(startS, halfS, left, middle);
      search(startS + halfS, halfS, middle, right);
      if (!leftFirst) search(startS, halfS, left, middle);
    };
    for (let startS = Math.floor(fromS / SPAN_S) * SPAN_S; startS <= toS; startS += SPAN_S) {
      search(startS, SPAN_S, this.anchor(startS), this.anchor(startS + SPAN_S));
    }
    return best;
  }

  private anchor(utcS: number): number {
    if (this.originS === undefined) return this.noise(utcS) * this.displacement(SPAN_S);
    const originS = Math.floor(this.originS / SPAN_S) * SPAN_S;
    let height = 0;
    for (let endS = Math.min(originS, utcS) + SPAN_S; endS <= Math.max(originS, utcS); endS += SPAN_S)
      height += this.noise(endS);
    return Math.sign(utcS - originS) * height * this.volatilityPerRootS * Math.sqrt(SPAN_S);
  }

  private midpoint(startS: number, halfS: number, left: number, right: number): number {
    return (left + right) / 2 + this.noise(startS + halfS) * this.displacement(halfS);
  }

  /** The standard deviation of a Brownian bridge at its middle, `halfS` from either end. */
  private displacement(halfS: number): number {
    return this.volatilityPerRootS * Math.sqrt(halfS / 2);
  }

  /** Each second is the end of a span or the middle of exactly one piece, so the second alone can seed its noise. */
  private noise(utcS: number): number {
    return (this.draw(utcS) / 2 ** 31) * NOISE_BOUND;
  }

  private toBid(height: number): number {
    const { contract } = this;
    const ticks = Math.round((toPoints(contract.usualPrice, contract) * Math.exp(height)) / contract.tickPoints);
    return toPrice(ticks * contract.tickPoints, contract);
  }
}

/** MurmurHash3's finaliser, to a signed 32-bit integer. */
function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
