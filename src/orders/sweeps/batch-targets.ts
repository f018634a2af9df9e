/** What a `close_positions` call set out to close when it was first made, and how much of that is left. */
import { difference, sum } from '../../trading/grid.js';
import type { Order, Position, Ticket } from '../../trading/records.js';
import { isMarketType } from '../../trading/vocabulary.js';
import { filledLots } from '../requests/outcome.js';
import type { StoredRequest } from '../requests/request.entity.js';
import type { Open, OrderLocation } from '../settlement/order-location.js';

const positionName = ({ identifier, type }: Pick<Position, 'identifier' | 'type'>) => `p${identifier}:${type}`;
const orderName = ({ ticket }: Order) => `o${ticket}`;

/** `unlisted` are the orders that the broker had taken, and whose fills the lists did not show yet. */
export function encodeTargets(
  open: { positions: Pick<Position, 'identifier' | 'type' | 'volume'>[]; orders: Order[] },
  unlisted: readonly StoredRequest[] = [],
): string {
  const positions = open.positions.map((position) => `${positionName(position)}=${position.volume}`);
  return [...positions, ...open.orders.map(orderName), ...unlisted.map(({ id }) => id)].join(' ');
}

export function unlistedAmong(targets: string): string[] {
  return targets.split(' ').filter((target) => target.startsWith('req_'));
}

/**
 * What is still open of the batch's targets, given the closes that it has `made` and where its unlisted orders are by
 * now. A netted position keeps its identifier as it grows, so only the lots tell what was added since.
 */
export function targetsLeft(
  targets: string,
  open: Open,
  made: readonly StoredRequest[],
  late: readonly (OrderLocation & { request: StoredRequest })[] = [],
) {
  const named = new Map(
    targets.split(' ').map((target) => {
      const [name = '', lots = 0] = target.split('=');
      return [name, Number(lots)];
    }),
  );
  for (const { request, position, order } of late) {
    const type = request.intent.kind === 'place' ? request.intent.type : null;
    if (order && !isMarketType(type)) named.set(orderName(order), 0);
    if (position?.type !== type) continue;
    named.set(positionName(position), sum([named.get(positionName(position)) ?? 0, filledLots(request)]));
  }

  const lotLimits = new Map<Ticket, number>();
  for (const position of open.positions) {
    const closes = made.filter(({ intent }) => intent.kind === 'close' && intent.identifier === position.identifier);
    const lots = difference(named.get(positionName(position)) ?? 0, sum(closes.map(filledLots)));
    if (lots > 0) lotLimits.set(position.identifier, lots);
  }
  return {
    positions: open.positions.filter(({ identifier }) => lotLimits.has(identifier)),
    orders: open.orders.filter((order) => named.has(orderName(order))),
    lotLimits,
    unlisted: late
      .filter(({ state, request }) => state === 'unseen' || !request.settledAt)
      .map(({ request }) => request.id),
  };
}
