import { extensionPoint } from '../platform/extensions.js';
import type { Order, PendingOrder } from '../trading/records.js';

/** Adds the orders that are off the broker for a closed window to those that the terminal has just listed. */
export const ListsPulledOrders =
  extensionPoint<(account: string, listed: readonly Order[]) => Promise<PendingOrder[]>>('ListsPulledOrders');
