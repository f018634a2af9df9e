import type { PulledReading } from '../../orders/pulled/pulled-orders.js';
import { difference } from '../../trading/grid.js';
import type { Ticket } from '../../trading/records.js';
import type { Holding, Lane } from './ownership.js';

/**
 * Gives each pending holding whose order was put back after a closed window its new ticket. The holding keeps its key,
 * and with that its exit plan.
 */
export function withNewTickets(
  lane: Lane,
  { successors }: Pick<PulledReading, 'successors'>,
  ticketOf: (holding: Holding) => Ticket | undefined,
): Lane {
  const follow = (holding: Holding, old = ticketOf(holding)): Holding[] => {
    const next = holding.pending && old !== undefined && successors.get(old);
    if (!next) return [holding];
    const { identifier, missingSinceMs, ...rest } = holding;
    const { volume_initial: ordered, volume_current: left } = next.before;
    if (left === ordered) return follow({ ...rest, order: next.ticket }, next.ticket);
    // A holding has one position, and the rest of a partly filled order may open another.
    return [
      { ...holding, order: old, pending: false, lots: difference(ordered, left) },
      ...follow({ ...rest, key: `${holding.key}:${next.ticket}`, order: next.ticket, lots: left }, next.ticket),
    ];
  };
  return successors.size === 0 ? lane : { ...lane, holdings: lane.holdings.flatMap((holding) => follow(holding)) };
}
