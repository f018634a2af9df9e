import { Inject, Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { Config } from './config.js';
import { Log } from './log.js';
import { SHUTDOWN_WAIT_MS } from './scheduler/scheduler.js';

/** Runs work that nobody waits for, one task at a time for each key, such as "Settling acc_...". Shutdown waits for it. */
@Injectable()
export class KeyedTasks implements BeforeApplicationShutdown {
  private readonly running = new Map<string, { done: Promise<void>; again: boolean }>();
  private accepting: boolean;

  constructor(
    @Inject(Config) { roles }: Config,
    @Inject(Log) private readonly log: Log,
  ) {
    this.accepting = roles.includes('worker') || roles.includes('command');
  }

  /** False in a process that does no such work, and once shutdown has begun. A long task should then end early. */
  get isAccepting(): boolean {
    return this.accepting;
  }

  isRunning(key: string): boolean {
    return this.running.has(key);
  }

  /**
   * Never rejects: a failure is logged under the key. Asked again meanwhile, the task runs once more afterwards, so
   * that whatever prompted the second call is not missed.
   */
  run(key: string, task: () => Promise<void>): Promise<void> {
    const running = this.running.get(key);
    if (running) {
      running.again = true;
      return running.done;
    }
    if (!this.accepting) return Promise.resolve();

    const entry = { again: true, done: Promise.resolve() };
    this.running.set(key, entry);
    entry.done = (async () => {
      while (entry.again && this.accepting) {
        entry.again = false;
        await task().catch((err: unknown) => this.log.warn({ err }, `${key} failed, and will be tried again`));
      }
      this.running.delete(key);
    })();
    return entry.done;
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.accepting = false;
    const work = [...this.running.values()].map(({ done }) => done);
    await Clock.timeout(Promise.all(work), { milliseconds: SHUTDOWN_WAIT_MS, message: false });
  }
}
