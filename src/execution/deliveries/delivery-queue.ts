import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import type { Queue } from 'bullmq';
import type { WakeUp } from '../../platform/queues/wake-up-processor.js';
import { WakeUpQueue } from '../../platform/queues/wake-up-queue.js';
import type { Delivery } from './delivery.entity.js';
import { waitsInNoLine } from './line.js';

export const DELIVER_QUEUE = 'deliver';

/** Wakes a worker for an account's deliveries. A kill switch or a dry run gets its own job, so it waits for no other. */
@Injectable()
export class DeliveryQueue extends WakeUpQueue {
  constructor(@InjectQueue(DELIVER_QUEUE) queue: Queue<WakeUp>) {
    super(queue);
  }

  /** Call it once they are committed. It never waits and never fails. */
  wakeFor(deliveries: readonly Delivery[]): void {
    const unfinished = deliveries.filter(({ dueAt }) => dueAt !== null);
    const subjects = unfinished.map((delivery) => (waitsInNoLine(delivery) ? delivery.id : delivery.accountId));
    this.wakeAll([...new Set(subjects)]);
  }
}
