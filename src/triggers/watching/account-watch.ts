import type { Crossing } from '../firing.js';
import { isMet, type Gauge, type GaugeValue, type WatchedGauge } from '../gauge.js';

const MAX_CROSSINGS = 1000;
/** A terminal that has just connected may still show the prices and positions from before it went. */
const CATCH_UP_MS = 3000;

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
  /** A value from before this may be old. Undefined from an interruption until the next value. */
  private caughtUpAtMs: number | undefined = 0;

  constructor(
    private readonly maxGapMs: number,
    private interruptedAtMs: number,
  ) {}

  /** The terminal or the link to it has gone, so the next value may have come about at any time since. */
  interrupt(nowMs: number): void {
    this.readings.clear();
    this.interruptedAtMs = nowMs;
    this.caughtUpAtMs = undefined;
  }

  /** Undefined after a gap. */
  lastReading({ symbol }: Gauge, nowMs: number): Reading | undefined {
    const last = this.readings.get(symbol);
    return last && Math.abs(nowMs - last.atMs) <= this.maxGapMs ? last : undefined;
  }

  note(gauge: WatchedGauge, value: GaugeValue, atMs: number): void {
    const { watches, symbol } = gauge;
    this.caughtUpAtMs ??= atMs + CATCH_UP_MS;
    const before = atMs < this.caughtUpAtMs ? undefined : this.lastReading(gauge, atMs)?.value;
    this.readings.set(symbol, { value, atMs });
    // An empty list of positions is believed only from a terminal that has been watched for a while.
    if (value === null && before === undefined) return;
    const reached = value ?? 0;
    if (!isMet(gauge, reached) || this.crossings.length >= MAX_CROSSINGS) return;

    const direction = reached >= (gauge.above ?? Infinity) ? 1 : -1;
    const isKnown = this.crossings.some(
      (known) => known.symbol === symbol && direction * ((known.value ?? 0) - reached) >= 0,
    );
    const noGapSinceMs = Math.max(this.interruptedAtMs, atMs - this.maxGapMs);
    if (!isKnown) this.crossings.push({ watches, symbol, value, atMs, before, noGapSinceMs });
  }
}
