import { WorkerHost } from '@nestjs/bullmq';
import { Inject } from '@nestjs/common';
import type { Job } from 'bullmq';
import { plainToInstance } from 'class-transformer';
import { Matches, validateSync } from 'class-validator';
import { KeyedTasks } from '../keyed-tasks.js';
import { Log } from '../log.js';

/** The payload of every job. The work itself is in MySQL. */
export class WakeUp {
  /** The id of what has work waiting: an account, a delivery or a channel. */
  @Matches(/^[a-z]+_\w{1,28}$/)
  subject!: string;
}

export const WORKER_OPTIONS = {
  // A job mostly waits for a broker, and one that waits must never keep another account from a slot.
  concurrency: 10_000,
  // A dead worker's jobs move to another within about four seconds.
  lockDuration: 3000,
  stalledInterval: 1000,
  runRetryDelay: 500,
};

/** The consuming end of a `WakeUpQueue`. Mark a subclass `@Processor(name, WORKER_OPTIONS)`, and list it in a worker module. */
export abstract class WakeUpProcessor extends WorkerHost {
  abstract readonly queueName: string;
  @Inject(KeyedTasks) private readonly keyedTasks!: KeyedTasks;
  @Inject(Log) private readonly jobLog!: Log;

  /** Does all that the subject has waiting. It must be safe in two workers at a time. */
  protected abstract drain(subject: string): Promise<void>;

  async process(job: Job<unknown>): Promise<void> {
    const wakeUp = plainToInstance(WakeUp, Object(job.data) as object);
    if (validateSync(wakeUp).length === 0) return this.drainHere(wakeUp.subject);
    this.jobLog.warn({ queue: this.queueName, job: job.id }, 'A job that names no subject was dropped');
  }

  /** Never rejects. */
  drainHere(subject: string): Promise<void> {
    return this.keyedTasks.run(this.taskKey(subject), () => this.drain(subject));
  }

  isDrainingHere(subject: string): boolean {
    return this.keyedTasks.isRunning(this.taskKey(subject));
  }

  private taskKey(subject: string): string {
    return `The ${this.queueName} queue of ${subject}`;
  }
}
