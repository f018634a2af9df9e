const DAY_MS = 86_400_000;

/** A budget spans accounts whose days begin at different times, so its own day is the one in UTC. */
export function budgetDay(atMs: number): { startMs: number; endMs: number } {
  const startMs = atMs - (atMs % DAY_MS);
  return { startMs, endMs: startMs + DAY_MS };
}
