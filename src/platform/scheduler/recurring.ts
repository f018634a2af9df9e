import type { Topic } from '../events.js';
import { extensionPoint } from '../extensions.js';

export interface RecurringOptions {
  /** Unique, and in words that an operator understands. */
  name: string;
  /** The pause between two runs. */
  everyMs: number;
  /** The pause after a run that returned `'idle'`. Whoever stores new work then has to publish one of `wakeOn`. */
  idleMs?: number;
  /** Events that end an idle pause. */
  wakeOn?: readonly Topic<unknown>[];
  /** The processes that run it. By default, workers. */
  roles?: readonly ('api' | 'worker' | 'command')[];
  /** One worker runs it for all. It must still be safe in two at a time, as when a paused worker goes on. */
  oncePerCluster?: true;
}

/** Marks a provider's method as a task for the `Scheduler`. */
export const Recurring = extensionPoint<() => Promise<unknown>, RecurringOptions>('Recurring');
