/** What the rest of the gateway hears of alerts. */
import type { Topic } from '../../platform/events.js';
import type { Delivery } from '../deliveries/delivery.entity.js';
import type { AlertHead } from './alerts.dto.js';

/** `accounts` are those that it is delivered to or, when there are none, all of its hook's. */
export const ALERT_STORED: Topic<{ accounts: string[]; alert: AlertHead }> = { name: 'alert_stored' };

type Finished = Pick<Delivery, 'id' | 'state' | 'reason' | 'message'> & {
  hook: string;
  alert: string;
  requests: string[];
};
export const DELIVERY_FINISHED: Topic<{ account: string; delivery: Finished }> = { name: 'delivery_finished' };
