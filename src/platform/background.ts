import { Inject, Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { Config } from './config.js';
import { Log } from './log.js';
import { repeat, type Repeating } from './repeat.js';

/** Work that is still running after this is left to the next process, which finds it in MySQL. */
const SHUTDOWN_WAIT_MS = 12_000;

/** Marks work that a command needs to send and settle its own trades. */
export const ALSO_IN_COMMANDS = { inCommands: true };

/**
 * The worker role's timers and tasks, which shutdown waits for.
 *
 * A command that trades runs only what is marked `ALSO_IN_COMMANDS`. It has a shell's settings and ends in a moment, so
 * it must not pass for a running gateway, send messages, carry out alerts or delete old records.
 */
@Injectable()
export class Background implements BeforeApplicationShutdown {
  private readonly loops: Repeating[] = [];
  private readonly tasks = new Map<string, { done: Promise<void>; again: boolean }>();
  private stopped = false;

  constructor(
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  /** Whether this process takes on background work. */
  get isWorking(): boolean {
    return this.takesOn(ALSO_IN_COMMANDS);
  }

  takesOn({ inCommands = false } = {}): boolean {
    const { roles } = this.config;
    return !this.stopped && (roles.includes('worker') || (inCommands && roles.includes('command')));
  }

  every(name: string, pauseMs: number, round: () => Promise<void>, where?: typeof ALSO_IN_COMMANDS): void {
    if (this.takesOn(where)) this.loops.push(repeat(name, pauseMs, this.log, round));
  }

  /**
   * Runs one task of a name at a time, and never rejects. Asked again meanwhile, it runs once more afterwards, so
   * that whatever prompted the second call is not missed.
   */
  run(name: string, task: () => Promise<void>): Promise<void> {
    const running = this.tasks.get(name);
    if (running) {
      running.again = true;
      return running.done;
    }
    if (!this.isWorking) return Promise.resolve();

    const entry = { again: true, done: Promise.resolve() };
    this.tasks.set(name, entry);
    entry.done = (async () => {
      while (entry.again && this.isWorking) {
        entry.again = false;
        await task().catch((err: unknown) => this.log.warn({ err }, `${name} failed, and will be tried again`));
      }
      this.tasks.delete(name);
    })();
    return entry.done;
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopped = true;
    const work = [...this.loops.map((loop) => loop.stop()), ...[...this.tasks.values()].map((task) => task.done)];
    await Clock.timeout(Promise.all(work), { milliseconds: SHUTDOWN_WAIT_MS, message: false });
  }
}
