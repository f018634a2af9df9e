import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import type { Queue } from 'bullmq';
import type { WakeUp } from '../../platform/queues/wake-up-processor.js';
import { WakeUpQueue } from '../../platform/queues/wake-up-queue.js';

export const SEND_QUEUE = 'send';

/** Wakes an account's sender. */
@Injectable()
export class SendQueue extends WakeUpQueue {
  constructor(@InjectQueue(SEND_QUEUE) queue: Queue<WakeUp>) {
    super(queue);
  }
}
