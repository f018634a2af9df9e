import { Injectable } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { DELIVERY_FINISHED, DRY_RUN_FINISHED } from '../execution/deliveries/delivery-events.js';
import { DeliveryLog } from '../execution/deliveries/delivery-log.js';
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import { Events } from '../platform/events.js';

/** Events can be lost, so MySQL is asked again after this long. */
const REREAD_MS = 250;

type Listener = (delivery: string) => void;

@Injectable()
export class DeliveryWaiter {
  /** By instruction. */
  private readonly listeners = new Map<string, Set<Listener>>();

  constructor(
    private readonly log: DeliveryLog,
    events: Events,
  ) {
    const tell = ({ id, instructionId }: Pick<Delivery, 'id' | 'instructionId'>) =>
      this.listeners.get(instructionId)?.forEach((listener) => listener(id));
    events.on(DELIVERY_FINISHED, ({ delivery }) => tell(delivery));
    events.on(DRY_RUN_FINISHED, tell);
  }

  /** An instruction's deliveries once all have finished, or as they stand at `untilMs`. */
  async outcome(instruction: string, untilMs: number): Promise<Delivery[]> {
    const finished = new Set<string>();
    let onFinish: () => void = () => undefined;
    // It listens before it reads, so that no end is missed between the two.
    const stopListening = this.listen(instruction, (delivery) => {
      finished.add(delivery);
      onFinish();
    });
    try {
      for (;;) {
        finished.clear();
        const deliveries = await this.log.of([instruction]);
        const unfinished = deliveries.filter(({ dueAt }) => dueAt !== null);
        if (unfinished.length === 0 || Clock.nowMs() >= untilMs) return deliveries;
        const allFinished = new Promise<void>((resolve) => {
          onFinish = () => {
            if (unfinished.every(({ id }) => finished.has(id))) resolve();
          };
          onFinish();
        });
        const milliseconds = Math.max(1, Math.min(REREAD_MS, untilMs - Clock.nowMs()));
        await Clock.timeout(allFinished, { milliseconds, message: false });
      }
    } finally {
      stopListening();
    }
  }

  private listen(instruction: string, listener: Listener): () => void {
    const all = this.listeners.get(instruction) ?? new Set();
    this.listeners.set(instruction, all.add(listener));
    return () => {
      all.delete(listener);
      if (all.size === 0) this.listeners.delete(instruction);
    };
  }
}
