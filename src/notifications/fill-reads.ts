/** When to read an account's deals for fills, and how far back. Pure. */

/** How late a deal can reach history and still get its notice. */
const LATE_MS = 3_600_000;
const SEARCH_PAUSE_MS = 10_000;
/** A read that follows a change overlaps the one before it by this much. */
const OVERLAP_MS = 60_000;
/** After a longer time without a read, such as an outage, older fills are no news. */
export const MAX_REACH_MS = 86_400_000;

/** Times on the monotonic clock. */
export interface FillReads {
  changedAtMs: number;
  /** When the last read that succeeded began. */
  readAtMs?: number;
  /** When the last search for late deals began. */
  searchedAtMs?: number;
}

/** A change prompts a short read. Nothing announces a late deal, so a long read is repeated for an hour after it. */
export function dueRead(reads: FillReads, nowMs: number): { reachMs: number; forLateDeals: boolean } | undefined {
  const { changedAtMs, readAtMs, searchedAtMs = -Infinity } = reads;
  const forLateDeals = nowMs - searchedAtMs >= SEARCH_PAUSE_MS && searchedAtMs < changedAtMs + LATE_MS;
  if (!forLateDeals && readAtMs !== undefined && readAtMs > changedAtMs) return undefined;
  const unreadMs = nowMs - (readAtMs ?? nowMs) + OVERLAP_MS;
  return { forLateDeals, reachMs: Math.min(MAX_REACH_MS, unreadMs + (forLateDeals ? LATE_MS : 0)) };
}
