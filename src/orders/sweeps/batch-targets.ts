/** What a `close_positions` call fixed as its work when it was first made, and how much of that is left. */
import { difference, sum } from '../../trading/grid.js';
import type { Order, Position, Ticket } from '../../trading/records.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { SUCCEEDED } from '../requests/stages.js';
import type { Open } from './sweeper.js';

const positionName = ({ identifier, type }: Position) => `p${identifier}:${type}`;
const orderName = ({ ticket }: Order) => `o${ticket}`;

export function encodeTargets({ positions, orders }: Open): string {
  return [...positions.map((open) => `${positionName(open)}=${open.volume}`), ...orders.map(orderName)].join(' ');
}

/**
 * The batch's share of what is open, given the requests that it has made.
 * A netted position keeps its identifier as it grows, so only the lots tell what was added since.
 */
export function targetsLeft(targets: string, open: Open, made: readonly StoredRequest[]) {
  const named = new Map(
    targets.split(' ').map((target) => target.split('=') as [name: string, lots: string | undefined]),
  );
  const closedLots = lotsClosedBy(made);
  const lotLimits = new Map<Ticket, number>();
  for (const position of open.positions) {
    const lots = difference(Number(named.get(positionName(position)) ?? 0), closedLots.get(position.identifier) ?? 0);
    if (lots > 0) lotLimits.set(position.identifier, lots);
  }
  return {
    positions: open.positions.filter(({ identifier }) => lotLimits.has(identifier)),
    orders: open.orders.filter((order) => named.has(orderName(order))),
    lotLimits,
  };
}

function lotsClosedBy(requests: readonly StoredRequest[]): Map<Ticket, number> {
  const closed = new Map<Ticket, number>();
  for (const { intent, stage, result, sent } of requests) {
    if (intent.kind !== 'close' || !SUCCEEDED.includes(stage)) continue;
    // A person's word names no volume, and neither does every broker's answer.
    const dealtLots = result && 'volume' in result && result.volume > 0 ? result.volume : (sent ?? intent).volume;
    closed.set(intent.identifier, sum([closed.get(intent.identifier) ?? 0, dealtLots]));
  }
  return closed;
}
