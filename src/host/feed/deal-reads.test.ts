import { expect, it } from 'vitest';
import { dueRead, type DealReads } from './deal-reads.js';

const HOUR_MS = 3_600_000;

/** The reads after a change at time 0, with a look twice a second. */
function readsUntil(endMs: number) {
  const reads: DealReads = { changedAtMs: 0, readAtMs: -1, searchedAtMs: -1 };
  const made = [];
  for (let nowMs = 1; nowMs < endMs; nowMs += 500) {
    const due = dueRead(reads, nowMs);
    if (!due) continue;
    Object.assign(reads, { readAtMs: nowMs }, due.forLateDeals && { searchedAtMs: nowMs });
    made.push({ atMs: nowMs, fromMs: nowMs - due.reachMs });
  }
  return made;
}

it.each([0, 59_000, 60_000, 61_000, 600_000, HOUR_MS])('finds a deal that is %i ms late within 10 s', (lateMs) => {
  const found = readsUntil(2 * HOUR_MS).find(({ atMs, fromMs }) => atMs >= lateMs && fromMs <= 0);
  expect(found?.atMs).toBeLessThanOrEqual(lateMs + 10_000);
});

it('leaves an account alone once it has been quiet for an hour', () => {
  expect(readsUntil(2 * HOUR_MS).at(-1)?.atMs).toBeLessThanOrEqual(HOUR_MS + 10_000);
});

it('reaches back over an outage, up to a day', () => {
  const after = (ms: number) => dueRead({ changedAtMs: ms, readAtMs: 0, searchedAtMs: 0 }, ms)?.reachMs;
  expect(after(8 * HOUR_MS)).toBeGreaterThan(8 * HOUR_MS);
  expect(after(72 * HOUR_MS)).toBe(24 * HOUR_MS);
});
