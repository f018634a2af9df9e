import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { firstIdAt } from '../../platform/ids.js';
import type { Actor } from '../../platform/principal.js';
import type { Survey } from '../../protocol/methods.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { difference, sum } from '../../trading/grid.js';
import type { Position, Ticket } from '../../trading/records.js';
import { sideOf } from '../../trading/vocabulary.js';
import { EntryCounts } from '../requests/entry-counts.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { LAG_MS, locate } from '../settlement/order-location.js';

const MAX_ORDERS = 1000;
/** For the broker's clock, when a request is compared with the opening of a position. */
const CLOCK_SLACK_S = 120;

export interface UnapprovedHoldings {
  /** The credential's lots in each position. */
  positions: Map<Position, number>;
  /** The lots that are pending, or on their way. */
  otherLots: number;
  /** The tickets of the credential's pending orders. */
  tickets: Set<Ticket>;
  /** An order with an id from `sinceId` on that is not among the `counted` was stored after this read. */
  sinceId: string;
  counted: string[];
}

export const lotsOrdered = ({ intent }: StoredRequest) => ('volume' in intent ? intent.volume : 0);

/**
 * Adds up the lots that a credential holds on an account without approval, so that many small orders cannot get round
 * the size that needs one.
 */
@Injectable()
export class UnapprovedLots {
  constructor(private readonly entries: EntryCounts) {}

  /** The requests are read after `lists`, so an order that the lists lack is found among them. */
  async of(
    { id: actorId }: Actor,
    account: Account,
    terminal: RemoteTerminal,
    lists: Survey,
  ): Promise<UnapprovedHoldings> {
    const sinceId = firstIdAt('req', new Date(Clock.nowMs() - 2 * LAG_MS));
    const tickets = [
      ...lists.positions.map(({ identifier }) => identifier),
      ...lists.orders.map(({ ticket }) => ticket),
    ];
    const netted = lists.info.margin_mode === 'hedging' ? [] : lists.positions;
    const symbols = netted.map(({ symbol }) => symbol);
    const found = await this.entries.unapprovedOrders(actorId, account.id, { sinceId, tickets, symbols }, MAX_ORDERS);
    const mayHaveAdded = ({ symbol, sent, createdAt }: StoredRequest) =>
      netted.some(
        (open) =>
          open.symbol === symbol &&
          (sent?.action === 'pending' || terminal.brokerS(createdAt.getTime()) + CLOCK_SLACK_S >= open.time_msc / 1000),
      );
    const settled = found.filter(
      (order) =>
        order.settledAt && (order.id >= sinceId || tickets.includes(order.orderTicket ?? '') || mayHaveAdded(order)),
    );
    const places = await locate(terminal, settled, lists);

    const positions = new Map<Position, number>();
    const others = found.filter(({ settledAt }) => !settledAt).map(lotsOrdered);
    for (const request of settled) {
      const { state, position, order } = places.get(request.id) ?? {};
      if (state === 'unseen') others.push(lotsOrdered(request));
      if (order) others.push(order.volume_current);
      if (position && request.intent.kind === 'place' && position.type === sideOf(request.intent.type))
        positions.set(position, Math.min(position.volume, sum([positions.get(position) ?? 0, lotsOrdered(request)])));
    }
    // The credential has more orders than were read, so count everything else that is open as its own too.
    if (found.length === MAX_ORDERS) {
      others.push(...lists.positions.map((open) => difference(open.volume, positions.get(open) ?? 0)));
      others.push(...lists.orders.map(({ volume_current }) => volume_current));
    }
    const working = new Set([...places.values()].flatMap(({ order }) => order?.ticket ?? []));
    return { positions, otherLots: sum(others), tickets: working, sinceId, counted: found.map(({ id }) => id) };
  }
}
