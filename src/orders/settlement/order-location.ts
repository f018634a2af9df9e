/**
 * The terminal's lists of positions and orders lag behind its answers. These functions tell whether the lists show an
 * order yet.
 */
import { Clock } from '../../clock/clock.js';
import { hasElapsed } from '../../platform/elapsed.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { isTrade } from '../../trading/deals.js';
import { netLots } from '../../trading/exposure.js';
import type { Deal, Order, Position, Ticket } from '../../trading/records.js';
import { tagOf } from '../../trading/tag.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { SUCCEEDED } from '../requests/stages.js';

/** After this long, an order that the lists still do not show is taken to be gone. */
export const LAG_MS = 300_000;
/** After this long, a list that does not show a change is believed, since the level may have been changed again. */
export const CHANGE_LAG_MS = 10_000;
const HISTORY_MARGIN_MS = 60_000;

export interface Open {
  positions: Position[];
  orders: Order[];
}

export interface OrderLocation {
  /** `unseen` may still show up. `gone` went through, and has been closed or cancelled since. `void` never traded. */
  state: 'listed' | 'unseen' | 'gone' | 'void';
  /** The position that it opened or added to. */
  position?: Position;
  order?: Order;
}

/** Where each request's order is, by request id. History is read only for those that the lists do not show. */
export async function locate(
  terminal: RemoteTerminal,
  requests: readonly StoredRequest[],
  lists: Open,
): Promise<Map<string, OrderLocation>> {
  const unclear = requests.filter((request) => !inLists(request, lists));
  const sinceMs = Math.min(...unclear.map(({ createdAt }) => createdAt.getTime())) - HISTORY_MARGIN_MS;
  const [recent, orders] = await Promise.all([
    unclear.length > 0 ? terminal.historySince('historyDeals', sinceMs) : [],
    unclear.some(({ sent }) => sent?.action !== 'deal') ? terminal.historySince('historyOrders', sinceMs) : [],
  ]);
  const deals = await withEarlierDeals(terminal, recent, lists.positions);
  // A pending order can fill long after its request.
  const hasJustFilled = ({ orderTicket }: StoredRequest) => {
    const recentMsc = terminal.brokerS(Clock.nowMs() - LAG_MS) * 1000;
    return (
      deals.some(({ order, time_msc }) => order === orderTicket && time_msc >= recentMsc) ||
      orders.some(({ ticket, time_done_msc }) => ticket === orderTicket && time_done_msc >= recentMsc)
    );
  };
  const find = (request: StoredRequest): OrderLocation => {
    const found = inLists(request, lists) ?? inHistory(request.orderTicket, lists.positions, { deals, orders });
    const isOld = request.settledAt !== null && hasElapsed(request.settledAt, LAG_MS);
    return found.state === 'unseen' && isOld && !hasJustFilled(request) ? { state: 'gone' } : found;
  };
  return new Map(requests.map((request) => [request.id, find(request)]));
}

/** Undefined if only history can tell. */
export function inLists(
  { stage, orderTicket, settledAt, intent }: StoredRequest,
  lists: Open,
): OrderLocation | undefined {
  if (settledAt && !SUCCEEDED.includes(stage)) return { state: 'void' };
  const tag = 'comment' in intent && tagOf(intent.comment);
  const isOurs = (ticket: Ticket, comment: string) => ticket === orderTicket || (tag && comment.startsWith(tag));
  const position = lists.positions.find(({ identifier, comment }) => isOurs(identifier, comment));
  const order = lists.orders.find(({ ticket, comment }) => isOurs(ticket, comment));
  if (position ?? order) return { state: 'listed', position, order };
  return settledAt ? undefined : { state: 'unseen' };
}

/** For an order that went through and is in neither list under its own ticket. */
export function inHistory(
  orderTicket: Ticket | null,
  positions: readonly Position[],
  history: { orders: readonly Order[]; deals: readonly Deal[] },
): OrderLocation {
  const fill = history.deals.findLast(({ order }) => order === orderTicket);
  if (!fill) {
    const ended = history.orders.find(({ ticket }) => ticket === orderTicket)?.state;
    return { state: ended === 'canceled' || ended === 'expired' || ended === 'rejected' ? 'gone' : 'unseen' };
  }
  const position = positions.find(({ identifier }) => identifier === fill.position_id);
  if (position) return showsFill(position, fill, history.deals) ? { state: 'listed', position } : { state: 'unseen' };

  return { state: isClosed(fill, history.deals) ? 'gone' : 'unseen' };
}

/**
 * Whether a listed position includes this fill. Its time cannot tell that when an earlier deal has the same millisecond,
 * as with two pending orders that one tick fills. Its lots then say which of those deals it has got to.
 */
export function showsFill({ time_update_msc, type, volume }: Position, fill: Deal, deals: readonly Deal[]): boolean {
  if (time_update_msc !== fill.time_msc) return time_update_msc > fill.time_msc;
  const own = deals.filter(({ position_id }) => position_id === fill.position_id);
  const lots = type === 'buy' ? volume : -volume;
  const reached = own.findLastIndex(
    ({ time_msc }, index) => time_msc === fill.time_msc && netLots(own.slice(0, index + 1)) === lots,
  );
  return reached === -1 || reached >= own.indexOf(fill);
}

/** `showsFill` needs all the deals of a position whose last change has the time of more than one. */
async function withEarlierDeals(
  terminal: RemoteTerminal,
  recent: Deal[],
  positions: readonly Position[],
): Promise<Deal[]> {
  const byPosition = new Map<Ticket, Deal[]>(positions.map(({ identifier }) => [identifier, []]));
  for (const deal of recent) byPosition.get(deal.position_id)?.push(deal);
  let deals = recent;
  for (const { identifier: position, time_update_msc } of positions) {
    const own = byPosition.get(position) ?? [];
    const isTied = own.filter(({ time_msc }) => time_msc === time_update_msc).length > 1;
    if (!isTied || own.some(({ order }) => order === position)) continue;
    const all = await terminal.call('historyDeals', { query: { position } });
    if (all.length > own.length) deals = [...deals.filter(({ position_id }) => position_id !== position), ...all];
  }
  return deals;
}

/** Whether the deals show the end of the position that `fill` opened or changed. They can begin after its opening. */
function isClosed(fill: Deal, deals: readonly Deal[]): boolean {
  const own = deals.filter((deal) => deal.position_id === fill.position_id && isTrade(deal));
  const hasOpening = own.some(({ order }) => order === fill.position_id);
  if (hasOpening) return netLots(own) === 0;
  // The position opened before these deals, so it has been listed. If it is missing now and its last deal was a close,
  // it has ended.
  const last = own.at(-1)?.entry;
  return last === 'out' || last === 'out_by';
}
