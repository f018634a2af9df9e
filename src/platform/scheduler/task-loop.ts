import { Clock } from '../../clock/clock.js';
import type { Log } from '../log.js';
import type { RecurringOptions } from './recurring.js';
import type { EndedRun } from './task-runs.js';

/** However many events come, a task does not run more often than this, or than its `everyMs`. */
const SHORTEST_WOKEN_PAUSE_MS = 250;

interface Task extends RecurringOptions {
  run(stopping: AbortSignal): Promise<unknown>;
  /** False while another process runs the task for the cluster. */
  mayRun(): boolean;
  onEnded(run: EndedRun): void;
}

/** Runs one recurring task now and after each pause, never twice at once. A series of failures is logged once. */
export class TaskLoop {
  private woken = false;
  private failing = false;
  private endPause?: () => void;

  constructor(
    private readonly task: Task,
    private readonly log: Log,
  ) {}

  wake(): void {
    this.woken = true;
    this.endPause?.();
  }

  /** Never rejects. */
  async runUntil(stopping: AbortSignal): Promise<void> {
    const shortestMs = Math.min(this.task.everyMs, SHORTEST_WOKEN_PAUSE_MS);
    stopping.addEventListener('abort', () => this.wake());
    while (!stopping.aborted) {
      this.woken = false;
      const pauseMs = this.task.mayRun() ? await this.runOnce(stopping) : this.task.everyMs;
      await Clock.sleep(shortestMs, { signal: stopping }).catch(() => undefined);
      if (pauseMs > shortestMs) await this.sleepUnlessWoken(pauseMs - shortestMs);
    }
  }

  /** Returns the pause before the next run. */
  private async runOnce(stopping: AbortSignal): Promise<number> {
    const { name, everyMs, idleMs = everyMs } = this.task;
    const startedMs = Clock.monotonicMs();
    let ended: Omit<EndedRun, 'tookMs'>;
    try {
      const isIdle = (await this.task.run(stopping)) === 'idle';
      ended = isIdle ? { result: 'idle', pauseMs: idleMs } : { result: 'ok', pauseMs: everyMs };
      if (this.failing) this.log.info(`${name} works again`);
    } catch (error) {
      ended = { result: 'failed', pauseMs: everyMs, error };
      if (!this.failing) this.log.error({ err: error }, `${name} failed, and will be tried again`);
    }
    this.failing = ended.result === 'failed';
    this.task.onEnded({ ...ended, tookMs: Math.round(Clock.monotonicMs() - startedMs) });
    return ended.pauseMs;
  }

  private async sleepUnlessWoken(ms: number): Promise<void> {
    if (this.woken) return;
    await new Promise<void>((resolve) => {
      const timer = Clock.after(ms, resolve);
      this.endPause = () => {
        timer.cancel();
        resolve();
      };
    });
    this.endPause = undefined;
  }
}
