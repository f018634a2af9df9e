/** A record moves on only while the deals explain the balance. These say for how long they have not. */
import type { LossRecord } from '../../trading/limits.js';

/** History that has trailed the balance for this long is no longer just late. */
export const UNEXPLAINED_AFTER_MS = 20_000;

export function unreconciled(record: LossRecord, nowMs: number): LossRecord {
  // A time that lies ahead is from before the clock was set back.
  return { ...record, unreconciledSinceMs: Math.min(record.unreconciledSinceMs ?? nowMs, nowMs) };
}

export function unreconciledForMs({ unreconciledSinceMs }: LossRecord, nowMs: number): number {
  return nowMs - (unreconciledSinceMs ?? nowMs);
}

export function isUnexplained(record: LossRecord | null, nowMs: number): boolean {
  return record !== null && unreconciledForMs(record, nowMs) >= UNEXPLAINED_AFTER_MS;
}
