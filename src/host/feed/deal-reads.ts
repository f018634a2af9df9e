/** When to read an account's history for new deals, and how far back. */
import { LATE_DEAL_MS } from '../../protocol/feed.js';

export const LATE_SEARCH_PAUSE_MS = 10_000;
/** A read that follows a change overlaps the one before it by this much. */
const OVERLAP_MS = 60_000;
/** The furthest that a read goes back, however long the terminal was away. */
export const MAX_REACH_MS = 86_400_000;

/** Times on the monotonic clock. */
export interface DealReads {
  changedAtMs: number;
  /** When the last read that succeeded began. */
  readAtMs?: number;
  /** When the last search for late deals began. */
  searchedAtMs?: number;
}

/** Nothing is sure to announce a deal that reaches the history late, so the search goes on for an hour after a change. */
export function expectsLateDeals({ changedAtMs, searchedAtMs = -Infinity }: DealReads): boolean {
  return searchedAtMs < changedAtMs + LATE_DEAL_MS;
}

/** A change prompts a short read. A long one, for late deals, is made at most every 10 s. */
export function dueRead(reads: DealReads, nowMs: number): { reachMs: number; forLateDeals: boolean } | undefined {
  const { changedAtMs, readAtMs, searchedAtMs = -Infinity } = reads;
  const forLateDeals = nowMs - searchedAtMs >= LATE_SEARCH_PAUSE_MS && expectsLateDeals(reads);
  if (!forLateDeals && readAtMs !== undefined && readAtMs > changedAtMs) return undefined;
  const unreadMs = nowMs - (readAtMs ?? nowMs) + OVERLAP_MS;
  return { forLateDeals, reachMs: Math.min(MAX_REACH_MS, unreadMs + (forLateDeals ? LATE_DEAL_MS : 0)) };
}
