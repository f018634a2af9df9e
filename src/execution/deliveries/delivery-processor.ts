import { Processor } from '@nestjs/bullmq';
import { Clock } from '../../clock/clock.js';
import { EVENTS_LOST } from '../../platform/events.js';
import { isId } from '../../platform/ids.js';
import { WORKER_OPTIONS, WakeUpProcessor } from '../../platform/queues/wake-up-processor.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { DELIVER_QUEUE, DeliveryQueue } from './delivery-queue.js';
import { DeliveryRunner } from './delivery-runner.js';
import { DeliveryStore } from './delivery-store.js';

const IDLE_SCAN_MS = 1200;

/** Takes the jobs of the delivery queue, and makes jobs for the deliveries that fall due. */
@Processor(DELIVER_QUEUE, WORKER_OPTIONS)
export class DeliveryProcessor extends WakeUpProcessor {
  readonly queueName = DELIVER_QUEUE;

  constructor(
    private readonly runner: DeliveryRunner,
    private readonly store: DeliveryStore,
    private readonly queue: DeliveryQueue,
  ) {
    super();
  }

  @Recurring({ name: 'Scanning for due deliveries', everyMs: 250, idleMs: IDLE_SCAN_MS, wakeOn: [EVENTS_LOST] })
  async scan(): Promise<'idle' | undefined> {
    const soon = await this.store.dueWithin(IDLE_SCAN_MS);
    this.queue.wakeDue(soon.filter(({ since }) => since <= Clock.now()));
    return soon.length === 0 ? 'idle' : undefined;
  }

  protected drain(subject: string): Promise<void> {
    return isId('dlv', subject) ? this.runner.runAlone(subject) : this.runner.drain(subject);
  }
}
