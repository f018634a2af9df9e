import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { AccountQueue } from '../../platform/account-queue.js';
import { Background } from '../../platform/background.js';
import { Config } from '../../platform/config.js';
import { isId } from '../../platform/ids.js';
import { Log } from '../../platform/log.js';
import { RedisConnections } from '../../platform/redis.js';
import { DeliveryProcessor } from './delivery-processor.js';
import { DeliveryStore } from './delivery-store.js';
import type { Delivery } from './delivery.entity.js';
import { waitsInNoLine } from './line.js';

const PATROL_PAUSE_MS = 250;
const CLOCK_CHECK_PAUSE_MS = 1000;
/** A delivery that has been due for this long is not left to BullMQ any more. */
const STUCK_MS = 4000;

/** Wakes an account's courier. A delivery that waits in no line is woken under its own id, beside the account. */
@Injectable()
export class DeliveryQueue extends AccountQueue {
  constructor(
    private readonly courier: DeliveryProcessor,
    private readonly store: DeliveryStore,
    redis: RedisConnections,
    background: Background,
    @Inject(Config) config: Config,
    @Inject(Log) log: Log,
  ) {
    super('deliver', redis, background, config, log);
  }

  override onApplicationBootstrap(): void {
    super.onApplicationBootstrap();
    this.background.every('Bringing deliveries forward', CLOCK_CHECK_PAUSE_MS, () => this.store.bringForward());
    this.background.every('The patrol for unfinished deliveries', PATROL_PAUSE_MS, async () => {
      for (const { subject, since } of await this.store.due()) {
        if (Clock.nowMs() - since.getTime() >= STUCK_MS) void this.drainHere(subject);
        else this.wake(subject);
      }
    });
  }

  /** Call it once they are committed. It never waits and never fails. */
  wakeFor(deliveries: readonly Delivery[]): void {
    const unfinished = deliveries.filter(({ dueAt }) => dueAt !== null);
    const subjects = unfinished.map((delivery) => (waitsInNoLine(delivery) ? delivery.id : delivery.accountId));
    for (const subject of new Set(subjects)) this.wake(subject);
  }

  protected drain(subject: string): Promise<void> {
    return isId('dlv', subject) ? this.courier.runAlone(subject) : this.courier.drain(subject);
  }
}
