import { Clock } from '../../clock/clock.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { inLists, locate, type Open, type OrderLocation } from '../settlement/order-location.js';

/** History is read only to learn whether more is coming, so it must not hold up the closing of what is listed. */
const HISTORY_PATIENCE_MS = 1000;

/** As `locate`, but an order that history cannot tell about in time counts as unseen. */
export async function locateSoon(
  terminal: RemoteTerminal,
  orders: readonly StoredRequest[],
  lists: Open,
): Promise<Map<string, OrderLocation>> {
  const locating = locate(terminal, orders, lists).catch(unlessTerminalFailed);
  const found = await Clock.timeout(locating, { milliseconds: HISTORY_PATIENCE_MS, message: false });
  return found ?? new Map(orders.map((order) => [order.id, inLists(order, lists) ?? { state: 'unseen' }]));
}

/** Of the requests that have just gone through, the orders that the lists have yet to show. */
export async function unlistedOrders(
  terminal: RemoteTerminal,
  done: readonly StoredRequest[],
  lists: Open,
): Promise<StoredRequest[]> {
  // An order that has since been closed or cancelled by its ticket must have been listed, so it is not waited for.
  const dealtWith = new Set(
    done.map(({ intent }) => (intent.kind === 'close' ? intent.identifier : intent.kind === 'cancel' && intent.order)),
  );
  const orders = done.filter(({ intent, orderTicket }) => intent.kind === 'place' && !dealtWith.has(orderTicket ?? ''));
  const places = await locateSoon(terminal, orders, lists);
  return orders.filter(({ id }) => places.get(id)?.state === 'unseen');
}
