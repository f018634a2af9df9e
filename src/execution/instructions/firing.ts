/** When an alert fired, relative to another. Alerts can arrive in any order. */

export interface Firing {
  /** Alerts' ids sort by arrival. */
  alert: string;
  receivedMs: number;
  sentAtMs?: number;
  src?: string;
  seq?: number;
}

/** Further apart than this, a lower `source_seq` is a counter that started again, not an alert that was overtaken. */
const SEQUENCE_SPAN_MS = 300_000;

export function firedAfter(a: Firing, b: Firing): boolean {
  return (bySequence(a, b) || byTime(a, b) || (a.alert > b.alert ? 1 : -1)) > 0;
}

function bySequence(a: Firing, b: Firing): number {
  if (a.seq === undefined || b.seq === undefined || a.src !== b.src) return 0;
  const apartMs = Math.abs((a.sentAtMs ?? a.receivedMs) - (b.sentAtMs ?? b.receivedMs));
  return apartMs > SEQUENCE_SPAN_MS ? 0 : a.seq - b.seq;
}

/** The sender's clock is never held against ours, nor its whole seconds against another's milliseconds. */
function byTime({ sentAtMs: a }: Firing, { sentAtMs: b }: Firing): number {
  if (a === undefined || b === undefined) return 0;
  const unitMs = a % 1000 === 0 || b % 1000 === 0 ? 1000 : 1;
  return Math.floor(a / unitMs) - Math.floor(b / unitMs);
}
