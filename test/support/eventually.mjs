import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Repeats `attempt` until it stops throwing, and returns its result. After the time is up it throws the last error.
 * Like `vi.waitFor`, but patient enough for a loaded machine, and usable outside Vitest.
 */
export async function eventually(attempt, { timeoutMs = 30_000, intervalMs = 50 } = {}) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(intervalMs);
  }
}
