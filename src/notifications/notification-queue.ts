import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import type { Queue } from 'bullmq';
import type { WakeUp } from '../platform/queues/wake-up-processor.js';
import { WakeUpQueue } from '../platform/queues/wake-up-queue.js';

export const NOTIFY_QUEUE = 'notify';

/** Wakes a worker for a channel that has messages due. */
@Injectable()
export class NotificationQueue extends WakeUpQueue {
  constructor(@InjectQueue(NOTIFY_QUEUE) queue: Queue<WakeUp>) {
    super(queue);
  }
}
