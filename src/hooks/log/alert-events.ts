/** What the rest of the gateway hears of alerts. */
import type { Topic } from '../../platform/events.js';
import type { AlertHead } from './alerts.dto.js';

/** `accounts` are those that it is delivered to or, when there are none, all of its hook's. */
export const ALERT_STORED: Topic<{ accounts: string[]; alert: AlertHead }> = { name: 'alert_stored' };
