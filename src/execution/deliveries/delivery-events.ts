import type { Topic } from '../../platform/events.js';
import type { Owner } from '../instructions/owner.js';
import type { Delivery } from './delivery.entity.js';

type FinishedDelivery = Pick<Delivery, 'id' | 'instructionId' | 'state' | 'reason' | 'message'> & {
  owner: Owner;
  requests: string[];
};

/** Not published for a dry run. */
export const DELIVERY_FINISHED: Topic<{ account: string; delivery: FinishedDelivery }> = { name: 'delivery_finished' };

export const DRY_RUN_FINISHED: Topic<Pick<Delivery, 'id' | 'instructionId'>> = { name: 'dry_run_finished' };
