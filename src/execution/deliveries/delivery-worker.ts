import { Processor } from '@nestjs/bullmq';
import { isId } from '../../platform/ids.js';
import { WORKER_OPTIONS, WakeUpProcessor } from '../../platform/queues/wake-up-processor.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { DeliveryProcessor } from './delivery-processor.js';
import { DELIVER_QUEUE, DeliveryQueue } from './delivery-queue.js';
import { DeliveryStore } from './delivery-store.js';

/** Takes the jobs of the delivery queue, and makes jobs for the deliveries that fall due. */
@Processor(DELIVER_QUEUE, WORKER_OPTIONS)
export class DeliveryWorker extends WakeUpProcessor {
  readonly queueName = DELIVER_QUEUE;

  constructor(
    private readonly processor: DeliveryProcessor,
    private readonly store: DeliveryStore,
    private readonly queue: DeliveryQueue,
  ) {
    super();
  }

  @Recurring({ name: 'Scanning for due deliveries', everyMs: 250 })
  async scan(): Promise<void> {
    this.queue.wakeDue(await this.store.due());
  }

  @Recurring({ name: 'Bringing deliveries forward', everyMs: 1000 })
  bringForward(): Promise<void> {
    return this.store.bringForward();
  }

  protected drain(subject: string): Promise<void> {
    return isId('dlv', subject) ? this.processor.runAlone(subject) : this.processor.drain(subject);
  }
}
