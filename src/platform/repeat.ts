import { Clock } from '../clock/clock.js';
import type { Log } from './log.js';

export interface Repeating {
  /** Resolves when the round in progress has ended. */
  stop(): Promise<void>;
}

/** Runs `round` now and after each pause, never two at once. A run of failures is logged once. */
export function repeat(name: string, pauseMs: number, log: Log, round: () => Promise<void>): Repeating {
  const stopping = new AbortController();

  async function run(): Promise<void> {
    let failing = false;
    while (!stopping.signal.aborted) {
      try {
        await round();
        if (failing) log.info(`${name} works again`);
        failing = false;
      } catch (err) {
        if (!failing) log.error({ err }, `${name} failed, and will be tried again`);
        failing = true;
      }
      await Clock.sleep(pauseMs, { signal: stopping.signal }).catch(() => undefined);
    }
  }

  const ended = run();
  return {
    stop() {
      stopping.abort();
      return ended;
    },
  };
}
