/** What the rest of the gateway hears of deliveries. */
import type { Topic } from '../../platform/events.js';
import type { Delivery } from './delivery.entity.js';

type Finished = Pick<Delivery, 'id' | 'state' | 'reason' | 'message'> & {
  hook: string;
  alert: string;
  requests: string[];
};
export const DELIVERY_FINISHED: Topic<{ account: string; delivery: Finished }> = { name: 'delivery_finished' };
