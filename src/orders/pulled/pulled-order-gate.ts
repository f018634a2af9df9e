import { Injectable } from '@nestjs/common';
import type { Ticket } from '../../trading/records.js';
import { isPull, pullKeys, putBackKey, putsBack } from '../requests/pull-keys.js';
import { RequestStore } from '../requests/request-store.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { SUCCEEDED } from '../requests/stages.js';
import { withhold, type RequestStep } from '../requests/transition.js';
import { PulledOrderStore } from './pulled-order-store.js';
import type { PulledOrder } from './pulled-order.entity.js';

const MAX_READS = 500;
const CANCELLED_HERE: RequestStep = { event: 'cancel_pulled' };

/** With a `step` the request ends so, and nothing is sent. With an `order` it goes to that ticket instead. */
interface Passage {
  step?: RequestStep;
  order?: Ticket;
}

/** The pending order that a request changes, cancels or puts back. The gate lets every other request pass. */
export function orderNamedBy(request: StoredRequest): Ticket | undefined {
  return 'order' in request.intent ? request.intent.order : putsBack(request);
}

/** Undefined if the row has changed since it was read. */
type Attempt = Promise<Passage | undefined>;

/**
 * Looks at each request about a pulled order just before it is sent. Every cancel passes here, whoever made it. A cancel
 * and the request that puts the order back both change the order's row, so only one of them can come first.
 */
@Injectable()
export class PulledOrderGate {
  constructor(
    private readonly store: PulledOrderStore,
    private readonly requests: RequestStore,
  ) {}

  async pass(request: StoredRequest): Promise<Passage> {
    const { accountId } = request;
    const named = orderNamedBy(request);
    if (named === undefined) return {};
    for (let ticket = named, reads = 0; reads < MAX_READS; reads++) {
      const row = await this.store.find(accountId, ticket);
      const passage = await this.decide(request, row);
      if (passage?.order) ticket = passage.order;
      else if (passage) return { ...passage, ...(ticket !== named && { order: ticket }) };
    }
    return { step: withhold('busy') };
  }

  private async decide(request: StoredRequest, row: PulledOrder | undefined): Attempt {
    if (putsBack(request)) return this.putBack(request, row);
    // Without its row the order would be cancelled, and never put back. The change keeps the row from being forgotten.
    if (isPull(request)) return row ? (await this.store.change(row, {})) && {} : { step: withhold('expired') };
    if (!row) return {};
    if (row.newTicket) return { order: row.newTicket };
    if (row.endedAt) return row.cancelledBy === request.id ? { step: CANCELLED_HERE } : {};

    const back = row.state === 'returning' && (await this.requests.findByKey(row.accountId, putBackKey(row)));
    if (back && back.orderTicket && SUCCEEDED.includes(back.stage)) return { order: back.orderTicket };
    if (request.intent.kind === 'modify') return (await this.isOff(row)) ? { step: withhold('order_pulled') } : {};
    return this.cancel(request, row, back || undefined);
  }

  private async putBack(request: StoredRequest, row: PulledOrder | undefined): Attempt {
    const isWanted = row?.state === 'off' || row?.state === 'returning';
    if (!isWanted || putBackKey(row) !== request.idempotencyKey) return { step: withhold('no_such_order') };
    return (await this.store.change(row, { state: 'returning' })) && {};
  }

  private async cancel(request: StoredRequest, row: PulledOrder, back: StoredRequest | undefined): Attempt {
    if (back?.stage === 'queued') {
      if (!(await this.requests.advance(back, withhold('no_such_order')))) return undefined;
    } else if (back && (!back.settledAt || back.stage === 'presumed' || SUCCEEDED.includes(back.stage))) {
      // The order may be at the broker again, under a ticket that is not known.
      return { step: withhold('symbol_busy') };
    }
    const isOff = await this.isOff(row);
    const ended = await this.store.change(row, { state: 'ended', cancelledBy: isOff ? request.id : null });
    return ended && (isOff ? { step: CANCELLED_HERE } : {});
  }

  private async isOff({ accountId, ticket, state }: PulledOrder): Promise<boolean> {
    if (state !== 'pulling') return state !== 'restored';
    return (await this.requests.withKeyPrefix(accountId, pullKeys(ticket), SUCCEEDED)).length > 0;
  }
}
