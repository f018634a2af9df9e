import { BullModule } from '@nestjs/bullmq';
import { Global, Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Worker, type Job } from 'bullmq';
import { Clock } from '../../clock/clock.js';
import { Config } from '../config.js';
import { RedisConnections } from '../redis.js';
import { QueueWorkers } from './queue-workers.js';

const CLOSE_WAIT_MS = 1000;

class WakeUpWorker extends Worker {
  private closedOrGivenUp?: Promise<void>;

  /**
   * A marker in Redis tells workers to look for a job, and BullMQ sets it again whenever it hands one out. A look that
   * finds none leaves it, which costs each lone job two more round trips. Whatever set it is found by the look that
   * follows here in the same write, so it can go.
   */
  protected override async moveToActive(token: string, name?: string): Promise<Job> {
    const client = await this.backend.client;
    client.del(this.toKey('marker')).catch(() => undefined);
    return super.moveToActive(token, name);
  }

  /** At shutdown Nest waits for `close` without limit, and BullMQ's own waits for a Redis that may be away. */
  override close(): Promise<void> {
    this.closedOrGivenUp ??= Clock.timeout(super.close(), { milliseconds: CLOSE_WAIT_MS }).catch(() => undefined);
    return this.closedOrGivenUp;
  }
}
BullModule.workerClass = WakeUpWorker;

/** What all of BullMQ's queues share. Each is registered by the module that owns it. */
@Global()
@Module({
  imports: [
    DiscoveryModule,
    BullModule.forRootAsync({
      inject: [RedisConnections, Config],
      useFactory: (redis: RedisConnections, config: Config) => ({
        connection: redis.open({ maxRetriesPerRequest: null }),
        // Without a Redis the queues are never used.
        skipWaitingForReady: !config.REDIS_URL,
        prefix: 'fillgate',
        streams: { events: { maxLen: 100 } },
      }),
      extraOptions: { manualRegistration: true },
    }),
  ],
  providers: [QueueWorkers],
  exports: [QueueWorkers],
})
export class QueuesModule {}
