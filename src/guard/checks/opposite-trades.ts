/** Whether an entry would stand against another trade on its symbol. Pure. */
import { filledLots } from '../../orders/requests/outcome.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import type { IntentOf } from '../../trading/intent.js';
import type { Ticket } from '../../trading/records.js';
import type { Stake } from '../../trading/risk.js';
import { sideOf } from '../../trading/vocabulary.js';
import { isPosition } from '../../trading/worst-case.js';

/** An entry that is not listed yet has its request, and no ticket. */
type Held = Stake & { request?: string };

export function stakesAgainst({ symbol, type }: IntentOf<'place'>, stakes: readonly Held[]): Held[] {
  return stakes.filter((stake) => stake.symbol === symbol && stake.side !== sideOf(type) && stake.lots > 0);
}

/**
 * Whether one of these requests, which all went through, has closed the whole of a stake or cancelled it. The terminal's
 * lists can still show it, as between the close and the entry of a `reverse`.
 */
export function hasEnded(stake: Held, done: readonly StoredRequest[]): boolean {
  const { orderTicket, result } = done.find(({ id }) => id === stake.request) ?? {};
  const tickets = [stake.ticket, orderTicket, result && 'position' in result ? result.position : undefined];
  return tickets.some((ticket) => ticket && done.some((request) => ends(request, ticket, stake)));
}

function ends(request: StoredRequest, ticket: Ticket, stake: Stake): boolean {
  const { intent, positionBefore } = request;
  // The part of an order that has filled is a position under the same ticket, and outlasts the cancel.
  if (intent.kind === 'cancel') return intent.order === ticket && !isPosition(stake);
  if (intent.kind !== 'close' || intent.identifier !== ticket) return false;
  return filledLots(request) >= Math.max(positionBefore?.volume ?? 0, stake.lots);
}
