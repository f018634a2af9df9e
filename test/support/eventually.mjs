import { setTimeout as sleep } from 'node:timers/promises';

const REAL_TIME = { monotonicMs: () => performance.now(), sleep };
let time = REAL_TIME;

/** Makes `eventually` count and wait in a `SimulatedTime`, or without one in real time again. */
export function waitOn(simulated) {
  time = simulated ?? REAL_TIME;
}

/**
 * Repeats `attempt` until it stops throwing, and returns its result. After the time is up it throws the last error.
 * Like `vi.waitFor`, but patient enough for a loaded machine, and usable outside Vitest.
 */
export async function eventually(attempt, { timeoutMs = 30_000, intervalMs = 50 } = {}) {
  const startedMs = time.monotonicMs();
  const waitedMs = () => time.monotonicMs() - startedMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (waitedMs() > timeoutMs) throw error;
    }
    // In simulated time only the attempts take real time, so they grow rarer.
    await time.sleep(time === REAL_TIME ? intervalMs : Math.max(intervalMs, Math.floor(waitedMs() / 5)));
  }
}
