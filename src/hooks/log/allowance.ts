/** The ceiling on what a hook's log keeps of alerts that trade nothing. It does no I/O. */
import type { LogAllowance } from './log-allowance.entity.js';

const BYTES_A_DAY = 1_000_000;
const MAX_BYTES = 2_000_000;
/** What an alert takes beside its text: its other columns, and its indexes. */
const ROW_BYTES = 1000;
const MS_PER_BYTE = 86_400_000 / BYTES_A_DAY;

/** Takes room for an alert. False if there is none. */
export function spend(allowance: Pick<LogAllowance, 'wholeAt'>, textBytes: number, now: Date): boolean {
  const owedMs = Math.max(0, allowance.wholeAt.getTime() - now.getTime()) + (textBytes + ROW_BYTES) * MS_PER_BYTE;
  if (owedMs > MAX_BYTES * MS_PER_BYTE) return false;
  allowance.wholeAt = new Date(now.getTime() + owedMs);
  return true;
}

export function countDropped(allowance: LogAllowance, count: number, now: Date): void {
  if (count === 0) return;
  allowance.dropped += count;
  allowance.lastDroppedAt = now;
}
