import { expect, it } from 'vitest';
import { keptForExits, spareRequests, trailingResumesAtMs } from './request-use.js';

const DAY = { startMs: 0, endMs: 86_400_000 };

it('keeps a request for each trade and rung, and 2% of the limit or two', () => {
  expect([keptForExits(2000, 3, 4), keptForExits(10, 0, 0)]).toEqual([47, 2]);
  expect(spareRequests({ limit: 10, used: 12, keptForExits: 2 })).toBe(0);
});

it('lets a stop that wants to move every second trail all day, on exactly the requests that are spare', () => {
  const use = { limit: 2000, used: 1, stopMoves: 0, keptForExits: 41 };
  const movesMs: number[] = [];
  for (let nowMs = 0; nowMs < DAY.endMs; nowMs += 1000) {
    if (trailingResumesAtMs(use, DAY) > nowMs) continue;
    movesMs.push(nowMs);
    Object.assign(use, { used: use.used + 1, stopMoves: use.stopMoves + 1 });
  }
  expect(use.used).toBe(1959);
  expect(movesMs.filter((atMs) => atMs < 3_600_000)).toHaveLength(551);
  expect(Math.max(...movesMs.map((atMs, index) => (movesMs[index + 1] ?? DAY.endMs) - atMs))).toBeLessThanOrEqual(
    60_000,
  );
});

it('does not make trailing wait for the requests that entries have used', () => {
  expect(trailingResumesAtMs({ limit: 2000, used: 1500, stopMoves: 0, keptForExits: 41 }, DAY)).toBeLessThan(0);
});
