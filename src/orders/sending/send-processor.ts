import { Processor } from '@nestjs/bullmq';
import { WORKER_OPTIONS, WakeUpProcessor } from '../../platform/queues/wake-up-processor.js';
import { SEND_QUEUE } from './send-queue.js';
import { RequestSender } from './sender.js';

@Processor(SEND_QUEUE, WORKER_OPTIONS)
export class SendProcessor extends WakeUpProcessor {
  readonly queueName = SEND_QUEUE;

  constructor(private readonly sender: RequestSender) {
    super();
  }

  protected drain(account: string): Promise<void> {
    return this.sender.drain(account);
  }
}
