import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import type { Position } from '../trading/records.js';
import { DeliveryQueue } from './deliveries/delivery-queue.js';
import { DeliveryStore } from './deliveries/delivery-store.js';
import type { Delivery } from './deliveries/delivery.entity.js';
import { ExitPlanStore } from './exit-plans/exit-plan-store.js';
import type { ExitPlan } from './exit-plans/exit-plan.entity.js';

/**
 * The way in for a source of trades. A source marks one method with `@LooksUpOwner`, makes a delivery for each account
 * with `newDelivery`, and submits them here. `DELIVERY_FINISHED` and `DeliveryLog` tell it what became of them.
 */
@Injectable()
export class ExecutionService {
  constructor(
    private readonly db: Database,
    private readonly deliveries: DeliveryStore,
    private readonly queue: DeliveryQueue,
    private readonly exitPlans: ExitPlanStore,
  ) {}

  /** Once they are committed, they will reach a recorded outcome. With a `transaction`, call `wake` after its commit. */
  async submit(deliveries: readonly Delivery[], transaction?: EntityManager): Promise<void> {
    await this.deliveries.insert(deliveries, transaction ?? this.db.manager);
    if (!transaction) this.wake(deliveries);
  }

  /** Starts them without waiting for the next scan. It never waits and never fails. */
  wake(deliveries: readonly Delivery[]): void {
    this.queue.wakeFor(deliveries);
  }

  /**
   * Gives the whole of an open position an exit plan, whoever opened it, in place of one that was attached here before.
   * An entry gets its plan from its instruction, before it is sent.
   */
  async attachExitPlan(
    accountId: string,
    { identifier, symbol, type: side }: Position,
    plan: Pick<ExitPlan, 'owner' | 'rules' | 'pipSize'>,
  ): Promise<void> {
    const attachment = { accountId, attachedTo: 'position', target: identifier } as const;
    await this.exitPlans.save([{ ...plan, ...attachment, symbol, side, createdAt: Clock.now() }]);
  }
}
