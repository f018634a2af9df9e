import { Injectable } from '@nestjs/common';
import type { Delivery } from './delivery.entity.js';

@Injectable()
export class DeliveryQueue {
  readonly woken = new Set<string>();

  /** Call it once they are committed. It never waits and never fails. */
  wake(deliveries: readonly Delivery[]): void {
    for (const { accountId } of deliveries) this.woken.add(accountId);
  }
}
