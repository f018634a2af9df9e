import type { Topic } from '../events.js';
import { extensionPoint } from '../extensions.js';

export interface RecurringOptions {
  /** Unique, and in words that an operator understands. */
  name: string;
  /** The pause between two runs. */
  everyMs: number;
  /** The pause after a run that returned `'idle'`. Whoever stores new work then has to publish one of `wakeOn`. */
  idleMs?: number;
  /**
   * Events that end a pause, once it has lasted 250 ms or `everyMs`, whichever is less. One that comes during a run
   * ends the next pause. A task with `wakeOn` is also woken whenever events may have been lost.
   */
  wakeOn?: readonly Topic<unknown>[];
  /** The processes that run it. By default, workers. */
  roles?: readonly ('api' | 'worker' | 'command')[];
  /** One process runs it for all. It must still be safe in two at a time, as when a paused worker goes on. */
  oncePerCluster?: true;
}

/** Marks a provider's method as a task for the `Scheduler`. A long run should end early once `stopping` is aborted. */
export const Recurring = extensionPoint<(stopping: AbortSignal) => Promise<unknown>, RecurringOptions>('Recurring');
