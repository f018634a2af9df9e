import type { Crossing } from '../firing.js';
import { isMet, type Gauge, type GaugeValue, type WatchedGauge } from '../gauge.js';

const MAX_CROSSINGS = 1000;

interface Reading {
  value: GaugeValue;
  atMs: number;
}

/**
 * What one process has seen of an account's prices, or of its profits. A value is compared with two levels, however many
 * triggers wait. Crossings stay here until they are stored, so an outage of MySQL loses none.
 */
export class AccountWatch {
  readonly crossings: Crossing[] = [];
  /** By symbol. */
  private readonly readings = new Map<string | null, Reading>();

  constructor(
    private readonly maxGapMs: number,
    private interruptedAtMs: number,
  ) {}

  /** The terminal or the link to it has gone, so the next value may have come about at any time since. */
  interrupt(nowMs: number): void {
    this.readings.clear();
    this.interruptedAtMs = nowMs;
  }

  /** Undefined after a gap. */
  lastReading({ symbol }: Gauge, nowMs: number): Reading | undefined {
    const last = this.readings.get(symbol);
    return last && Math.abs(nowMs - last.atMs) <= this.maxGapMs ? last : undefined;
  }

  note(gauge: WatchedGauge, value: GaugeValue, atMs: number): void {
    const { watches, symbol } = gauge;
    const before = this.lastReading(gauge, atMs)?.value;
    this.readings.set(symbol, { value, atMs });
    if (value === null || !isMet(gauge, value) || this.crossings.length >= MAX_CROSSINGS) return;

    const rose = value >= (gauge.above ?? Infinity);
    const isKnown = this.crossings.some(
      (known) => known.symbol === symbol && (rose ? known.value >= value : known.value <= value),
    );
    const noGapSinceMs = Math.max(this.interruptedAtMs, atMs - this.maxGapMs);
    if (!isKnown) this.crossings.push({ watches, symbol, value, atMs, before, noGapSinceMs });
  }
}
