/** When an instruction was given, relative to another. They can arrive in any order. */

export interface Firing {
  /** The instruction's id, such as an alert's. An owner's ids must sort by arrival. */
  id: string;
  receivedMs: number;
  /** By the sender's clock. */
  sentAtMs?: number;
  /** The sender's name for itself, and its count of what it has sent. */
  src?: string;
  seq?: number;
}

/** Further apart than this, a lower `seq` is a counter that started again, not an instruction that was overtaken. */
const SEQUENCE_SPAN_MS = 300_000;

export function firedAfter(a: Firing, b: Firing): boolean {
  return (bySequence(a, b) || byTime(a, b) || (a.id > b.id ? 1 : -1)) > 0;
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
