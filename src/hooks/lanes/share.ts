/** A netted position can hold a lane's lots beside someone else's. Its deals tell which are whose. */
import { difference, sum } from '../../trading/grid.js';
import type { Deal, Ticket } from '../../trading/records.js';
import { sourceOf } from '../../trading/tag.js';

/** Above 0 for a long position. */
export function netLots(deals: readonly Deal[]): number {
  return sum(deals.map(({ type, volume }) => (type === 'buy' ? volume : type === 'sell' ? -volume : 0)));
}

/** `deals` are all of one position, oldest first. What others close is taken from their own lots first. */
export function ownLots(deals: readonly Deal[], ownOrders: ReadonlySet<Ticket>): number {
  let own = 0;
  let net = 0;
  for (const deal of deals) {
    net = sum([net, netLots([deal])]);
    const byOwnOrder = ownOrders.has(deal.order);
    // A broker that reopens a position overnight does so with a pair of deals, which changes no owner.
    if (deal.reason === 'other') continue;
    if (deal.entry === 'inout') own = byOwnOrder ? Math.abs(net) : 0;
    else if (deal.entry === 'in') own = byOwnOrder ? sum([own, deal.volume]) : own;
    else own = Math.max(0, Math.min(isOwnExit(deal) ? difference(own, deal.volume) : own, Math.abs(net)));
  }
  return Math.min(own, Math.abs(net));
}

/** One whose tag the broker may have wiped counts as ours, which errs toward owning less. */
function isOwnExit({ reason, comment }: Deal): boolean {
  const source = sourceOf(comment);
  return reason === 'expert' && (source === undefined || source === 'hook' || source === 'managed_stop');
}
