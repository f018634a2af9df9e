import { Injectable } from '@nestjs/common';
import { ListsPulledOrders } from '../../market/extension-points.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { Order, PendingOrder, Ticket } from '../../trading/records.js';
import { putBackKey } from '../requests/pull-keys.js';
import { RequestStore } from '../requests/request-store.js';
import { SUCCEEDED, UNRESOLVED } from '../requests/stages.js';
import { PulledOrderStore } from './pulled-order-store.js';
import type { PulledOrder } from './pulled-order.entity.js';

/** An order that is pulled every night gets a new ticket each time. */
const MAX_SUCCESSORS = 400;

export interface PulledReading {
  /** Those at the broker, and those that are off it for a window, under the tickets that they had. */
  orders: PendingOrder[];
  /** The orders whose putting back has no outcome yet. Each may be at the broker again, or may have filled. */
  returning: ReadonlySet<Ticket>;
  /** By the old ticket of an order that is back: its new ticket, and the order as it was taken off. */
  successors: ReadonlyMap<Ticket, { ticket: Ticket; before: Order }>;
}

export function latestTicket({ successors }: Pick<PulledReading, 'successors'>, ticket: Ticket): Ticket {
  let latest = ticket;
  for (let steps = 0; steps < successors.size; steps++) latest = successors.get(latest)?.ticket ?? latest;
  return latest;
}

/**
 * An order that is off the broker for a closed window is still its owner's. Whatever lists, cancels or counts pending
 * orders reads them here, and so treats such an order like any other.
 */
@Injectable()
export class PulledOrders {
  constructor(
    private readonly store: PulledOrderStore,
    private readonly requests: RequestStore,
  ) {}

  async pendingOn(terminal: RemoteTerminal): Promise<PendingOrder[]> {
    return this.addTo(terminal.account, await terminal.call('orders', {}));
  }

  @ListsPulledOrders()
  async addTo(account: string, listed: readonly Order[]): Promise<PendingOrder[]> {
    return (await this.read(account, listed)).orders;
  }

  /**
   * `listed` must have been read first: an order is stored here before it leaves that list, so it is then in one of the
   * two. `followed` are the tickets whose successors are wanted.
   */
  async read(account: string, listed: readonly Order[], followed: readonly Ticket[] = []): Promise<PulledReading> {
    const rows = new Map<Ticket, PulledOrder>();
    const returning = new Set<Ticket>();
    const asked = new Set<Ticket>();
    for (let tickets = followed, steps = 0; steps === 0 || (tickets.length > 0 && steps < MAX_SUCCESSORS); steps++) {
      for (const ticket of tickets) asked.add(ticket);
      for (const row of await this.store.onAccount(account, tickets))
        rows.set(row.ticket, await this.withOutcome(row, returning));
      tickets = [...rows.values()].flatMap(({ newTicket }) => (newTicket && !asked.has(newTicket) ? newTicket : []));
    }

    const atBroker = new Set(listed.map(({ ticket }) => ticket));
    const orders: PendingOrder[] = [...listed];
    const successors = new Map<Ticket, { ticket: Ticket; before: Order }>();
    for (const { ticket, state, terms, newTicket, closedBy, backAt, endedAt } of rows.values()) {
      if (newTicket) successors.set(ticket, { ticket: newTicket, before: terms });
      else if (!endedAt && state !== 'restored' && !atBroker.has(ticket))
        orders.push({ ...terms, pulled: { by: closedBy, untilMs: backAt.getTime() } });
    }
    return { orders, returning, successors };
  }

  /** The row trails the request that puts its order back, by a moment or by a crash. */
  private async withOutcome(row: PulledOrder, returning: Set<Ticket>): Promise<PulledOrder> {
    returning.delete(row.ticket);
    const request = row.state === 'returning' && (await this.requests.findByKey(row.accountId, putBackKey(row)));
    if (!request) return row;
    if (UNRESOLVED.includes(request.stage)) returning.add(row.ticket);
    return SUCCEEDED.includes(request.stage) ? { ...row, newTicket: request.orderTicket } : row;
  }
}
