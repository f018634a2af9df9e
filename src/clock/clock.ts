/**
 * The process's one clock. All time and all timers come from here, which the linter enforces, so that a test can put a
 * simulated source in place of the system's and let five minutes or a day pass at once.
 */
import { timeoutWith } from './timeout.js';

export interface Timer {
  cancel(): void;
  /** Begins the wait afresh, unless the timer was cancelled. */
  restart(): void;
  /** Lets the process end while the timer is waiting. */
  unref(): Timer;
}

interface TimeSource {
  nowMs(): number;
  monotonicMs(): number;
  after(ms: number, run: () => void): Timer;
  every(ms: number, run: () => void): Timer;
}

function timerOf(handle: NodeJS.Timeout, clear: (handle: NodeJS.Timeout) => void): Timer {
  const timer: Timer = {
    cancel: () => clear(handle),
    restart: () => handle.refresh(),
    unref: () => (handle.unref(), timer),
  };
  return timer;
}

export const SYSTEM_TIME: TimeSource = {
  nowMs: () => Date.now(),
  monotonicMs: () => performance.now(),
  after: (ms, run) => timerOf(setTimeout(run, ms), clearTimeout),
  every: (ms, run) => timerOf(setInterval(run, ms), clearInterval),
};

let source = SYSTEM_TIME;

export const Clock = {
  /** Call it before anything has started, since timers stay with the source that they were set on. */
  use(next: TimeSource): void {
    source = next;
  },

  now: (): Date => new Date(source.nowMs()),
  nowMs: (): number => source.nowMs(),
  /** The time since the process started. For measuring how long something takes: nobody can set it back. */
  monotonicMs: (): number => source.monotonicMs(),

  after: (ms: number, run: () => void): Timer => source.after(ms, run),
  every: (ms: number, run: () => void): Timer => source.every(ms, run),

  /** Rejects with the signal's reason once that is aborted. With `ref: false` the process may end meanwhile. */
  sleep(ms: number, { signal, ref = true }: { signal?: AbortSignal; ref?: boolean } = {}): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => {
        timer.cancel();
        reject(signal?.reason as Error);
      };
      const timer = source.after(ms, () => {
        signal?.removeEventListener('abort', abort);
        resolve();
      });
      if (!ref) timer.unref();
      signal?.addEventListener('abort', abort, { once: true });
    });
  },

  timeout: timeoutWith((ms, run) => source.after(ms, run)),

  /** Like `AbortSignal.timeout`. */
  abortAfter(ms: number): AbortSignal {
    const controller = new AbortController();
    source.after(ms, () => controller.abort(new DOMException('The operation timed out.', 'TimeoutError'))).unref();
    return controller.signal;
  },
};

/** The `perf` option of an `LRUCache` whose entries expire. */
export const CACHE_CLOCK = { now: Clock.monotonicMs };
