/** The terminal's lists trail its answers. This tells whether they have caught up with a trade. */
import { StoredRequest } from '../orders/requests/request.entity.js';
import { SUCCEEDED } from '../orders/requests/stages.js';
import type { Survey } from '../protocol/methods.js';
import { sum } from '../trading/grid.js';
import type { Stake, Tally } from '../trading/limits.js';
import type { Deal, Order, Position, Ticket } from '../trading/records.js';
import { tagOf } from '../trading/tag.js';

/** After this, lists that still show nothing of a trade are believed. */
export const LAG_MS = 300_000;
/** The same for a level, which may be missing only because it has been changed again. */
const LEVEL_LAG_MS = 10_000;

/** `listed` also stands for an entry that has been closed or cancelled since. */
export type Whereabouts = 'listed' | 'unseen' | 'void';

/** Undefined if only history can tell. */
export function whereabouts(
  request: StoredRequest,
  lists: Pick<Survey, 'positions' | 'orders'>,
  nowMs: number,
): Whereabouts | undefined {
  const { stage, orderTicket, settledAt, intent } = request;
  const tag = 'comment' in intent && tagOf(intent.comment);
  const isOurs = (ticket: Ticket, comment: string) => ticket === orderTicket || (tag && comment.startsWith(tag));
  if (settledAt && !SUCCEEDED.includes(stage)) return 'void';
  if (intent.kind === 'levels' || intent.kind === 'modify') {
    const shown =
      intent.kind === 'levels'
        ? lists.positions.some(({ identifier, sl }) => identifier === intent.identifier && sl === request.sent?.sl)
        : lists.orders.some(
            ({ ticket, sl, price_open }) =>
              ticket === intent.order && sl === request.sent?.sl && price_open === request.sent.price,
          );
    return shown || (settledAt && nowMs - settledAt.getTime() > LEVEL_LAG_MS) ? 'listed' : 'unseen';
  }
  if (lists.positions.some(({ identifier, comment }) => isOurs(identifier, comment))) return 'listed';
  if (lists.orders.some(({ ticket, comment }) => isOurs(ticket, comment))) return 'listed';
  if (!settledAt) return 'unseen';
  return nowMs - settledAt.getTime() > LAG_MS ? 'listed' : undefined;
}

/** For an entry that went through and is in neither list under its own ticket. */
export function whereaboutsInHistory(
  orderTicket: Ticket | null,
  positions: readonly Position[],
  history: { orders: Order[]; deals: Deal[] },
): Whereabouts {
  const fill = history.deals.findLast(({ order }) => order === orderTicket);
  if (!fill) {
    const ended = history.orders.find(({ ticket }) => ticket === orderTicket)?.state;
    return ended === 'canceled' || ended === 'expired' || ended === 'rejected' ? 'listed' : 'unseen';
  }
  const position = positions.find(({ identifier }) => identifier === fill.position_id);
  if (position) return position.time_update_msc >= fill.time_msc ? 'listed' : 'unseen';
  const since = history.deals.filter((deal) => deal.position_id === fill.position_id && deal.time_msc >= fill.time_msc);
  const closedLots = sum(
    since.filter(({ entry }) => entry === 'out' || entry === 'out_by').map(({ volume }) => volume),
  );
  return closedLots >= fill.volume ? 'listed' : 'unseen';
}

/** A tally, brought up to a survey. `filling` has the pending orders that have left one list and not reached the other. */
export interface Count {
  tally: Tally;
  filling: Stake[];
}
