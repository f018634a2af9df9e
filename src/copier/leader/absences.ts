import type { Ticket } from '../../trading/records.js';

/** A position that no deal has closed counts as closed once every look for this long has missed it. */
const GONE_AFTER_MS = 5000;
/** After a longer time without a look, the terminal may have been away, and the count starts again. */
const MAX_GAP_MS = 4000;

/** For how long each of a leader's positions has been missing from its list. */
export class Absences {
  private sinceMs = new Map<Ticket, number>();
  private lookedMs = -Infinity;

  /** Takes note of one look. Returns those of the `missing` that count as closed by now. */
  note(missing: readonly Ticket[], nowMs: number): Set<Ticket> {
    const earlier = nowMs - this.lookedMs <= MAX_GAP_MS ? this.sinceMs : undefined;
    this.sinceMs = new Map(missing.map((identifier) => [identifier, earlier?.get(identifier) ?? nowMs]));
    this.lookedMs = nowMs;
    return new Set(missing.filter((identifier) => nowMs - (this.sinceMs.get(identifier) ?? nowMs) >= GONE_AFTER_MS));
  }
}
