import type { BeforeApplicationShutdown, OnApplicationBootstrap } from '@nestjs/common';
import { Queue, Worker } from 'bullmq';
import { Clock } from '../clock/clock.js';
import type { ALSO_IN_COMMANDS, Background } from './background.js';
import type { Config } from './config.js';
import type { Log } from './log.js';
import { REDIS_WAIT_MS, type RedisConnections } from './redis.js';

interface Wake {
  account: string;
}

const PREFIX = 'fillgate';
/** A job mostly waits for a broker, and one that waits must never keep another account from a slot. */
const CONCURRENCY = 10_000;
const CLOSE_WAIT_MS = 1000;

/**
 * Wakes a worker for an account through BullMQ. A job names only the account; the work itself is in MySQL.
 * Deduplication gives each account one job at a time across all workers, with no queue per account.
 */
export abstract class AccountQueue implements OnApplicationBootstrap, BeforeApplicationShutdown {
  /** Set by a queue that commands drain too. */
  protected readonly where?: typeof ALSO_IN_COMMANDS;
  private queue?: Queue<Wake>;
  private worker?: Worker<Wake>;
  /** Wake-ups that Redis has kept too long. While there are any it gets no more, or they would pile up without end. */
  private overdue = 0;

  constructor(
    private readonly name: string,
    private readonly redis: RedisConnections,
    protected readonly background: Background,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  /** Does all that the account has waiting. It must be safe in two workers at a time. */
  protected abstract drain(account: string): Promise<void>;

  onApplicationBootstrap(): void {
    if (!this.config.REDIS_URL) return;
    const connection = this.redis.open({ maxRetriesPerRequest: null });
    const noted = (err: Error) => this.log.debug({ err }, 'BullMQ reported an error');

    this.queue = new Queue<Wake>(this.name, { connection, prefix: PREFIX, streams: { events: { maxLen: 100 } } });
    this.queue.on('error', noted);
    if (!this.background.takesOn(this.where)) return;

    this.worker = new Worker<Wake>(this.name, (job) => this.drainHere(job.data.account), {
      connection,
      prefix: PREFIX,
      concurrency: CONCURRENCY,
      // A dead worker's accounts move within about four seconds.
      lockDuration: 3000,
      stalledInterval: 1000,
      runRetryDelay: 500,
    });
    this.worker.on('error', noted);
  }

  /** Never waits and never fails: a lost wake-up costs only the time until the next patrol. */
  wake(account: string): void {
    if (!this.queue || !this.redis.isUp || this.overdue > 0) return void this.drainHere(account);
    // No delay and no back-off: a delayed job would swallow later wake-ups.
    const options = {
      deduplication: { id: account, keepLastIfActive: true },
      removeOnComplete: true,
      removeOnFail: true,
    };
    const added = this.queue.add('drain', { account }, options);
    Clock.timeout(added, { milliseconds: REDIS_WAIT_MS }).catch(async () => {
      this.overdue++;
      void this.drainHere(account);
      await added.catch(() => undefined);
      this.overdue--;
    });
  }

  /** Does nothing in a process without the worker role. */
  drainHere(account: string): Promise<void> {
    if (!this.background.takesOn(this.where)) return Promise.resolve();
    return this.background.run(`The ${this.name} queue of ${account}`, () => this.drain(account));
  }

  async beforeApplicationShutdown(): Promise<void> {
    const closed = Promise.allSettled([this.worker?.close(), this.queue?.close()]);
    await Clock.timeout(closed, { milliseconds: CLOSE_WAIT_MS, message: false });
  }
}
