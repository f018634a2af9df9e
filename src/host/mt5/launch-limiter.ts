import pLimit from 'p-limit';
import { Clock } from '../../clock/clock.js';

/**
 * Keeps a gap between the launches of a host's terminals. It does not wait for logins, so one that hangs delays nobody.
 */
export class LaunchLimiter {
  private readonly inTurn = pLimit(1);
  private opensAtMs = 0;

  constructor(private readonly gapMs: number) {}

  get busy(): boolean {
    return this.inTurn.activeCount + this.inTurn.pendingCount > 0 || Clock.monotonicMs() < this.opensAtMs;
  }

  /** `launch` is never called once `signal` has been aborted. */
  async schedule(signal: AbortSignal, launch: () => void): Promise<void> {
    const turn = this.inTurn(async () => {
      await Clock.sleep(Math.max(0, this.opensAtMs - Clock.monotonicMs()), { signal });
      signal.throwIfAborted();
      launch();
      this.opensAtMs = Clock.monotonicMs() + this.gapMs;
    });
    await Clock.timeout(turn.catch(unlessAborted(signal)), { milliseconds: Infinity, signal });
    signal.throwIfAborted();
  }
}

function unlessAborted(signal: AbortSignal): (error: unknown) => void {
  return (error) => {
    if (!signal.aborted) throw error;
  };
}
