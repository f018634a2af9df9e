import { Clock } from '../../clock/clock.js';

const DOUBT_MS = 600_000;

/**
 * The symbols on which the broker has rejected a market order's levels, though they kept its rules. One rejection can
 * come of a price that moved, so it is believed only for a while. A second in a row is believed for good.
 */
export class RefusedLevels {
  private readonly untilMs = new Map<string, number>();

  areRefusedOn(symbol: string, nowMs = Clock.monotonicMs()): boolean {
    return nowMs < (this.untilMs.get(symbol) ?? 0);
  }

  noteRejection(symbol: string, nowMs = Clock.monotonicMs()): void {
    const isRepeat = this.untilMs.has(symbol) && !this.areRefusedOn(symbol, nowMs);
    this.untilMs.set(symbol, isRepeat ? Infinity : Math.max(nowMs + DOUBT_MS, this.untilMs.get(symbol) ?? 0));
  }

  forget(symbol: string): void {
    this.untilMs.delete(symbol);
  }
}
