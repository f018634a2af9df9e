/** Tells what was done in MT5 from what Fillgate did. In doubt it is Fillgate's, since acting on that would do harm. */
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { stateOf } from '../../orders/requests/stages.js';
import { netLots, openingPrice } from '../../trading/exposure.js';
import { difference, sum, weightedPrice } from '../../trading/grid.js';
import type { Deal, Ticket } from '../../trading/records.js';
import { tighterStop } from '../../trading/stops.js';
import { tagOf } from '../../trading/tag.js';
import { BY_HAND, sideOf } from '../../trading/vocabulary.js';
import { hasGrown, isMoved, isWidened, type Seen, type SeenTrade } from './seen-trades.js';

/** Something that was done in MT5 and can add risk. */
export type ManualTrade = { on: SeenTrade } & (
  | {
      kind: 'entry';
      order: Ticket;
      lots: number;
      price: number;
      madeMsc: number;
      /** The lots that a netted position had on that side before, and their stop. */
      addedTo?: { lots: number; sl: number };
    }
  | { kind: 'change'; before: Pick<SeenTrade, 'sl' | 'price'> }
);

export interface Evidence {
  seen: Seen;
  isNetting: boolean;
  /** Fillgate's requests that may have reached the broker and can bear on it, oldest first. */
  requests: readonly StoredRequest[];
  /** The position's, if `needsDeals`. */
  deals: readonly Deal[];
}

/** `unclear` is for a trade that can be told later: an order of Fillgate's has no answer yet, or history is behind. */
export type Authorship = ManualTrade[] | 'unclear';

export function needsDeals(before: SeenTrade | undefined, now: SeenTrade, isNetting: boolean): boolean {
  if (now.isPending) return false;
  if (!isNetting) return !before && !now.tag;
  return !before || before.isPending || hasGrown(before, now) || before.changedMsc !== now.changedMsc;
}

export function manualTradesOn(now: SeenTrade, evidence: Evidence): Authorship {
  const before = evidence.seen[now.ticket];
  const entries = evidence.isNetting && !now.isPending ? nettedEntries(now, evidence) : wholeEntry(now, evidence);
  if (entries === 'unclear' || entries.length > 0) return entries;

  const own = evidence.requests.filter((request) => bearsOn(request, now, evidence.deals));
  const known = before?.side === now.side ? before : termsSent(own[0]);
  if (!known) return [];
  const isByOthers =
    (isWidened(known, now) && !isOwnStop(now, own, evidence)) ||
    (isMoved({ ...now, price: known.price }, now) && !own.some((request) => termsSent(request)?.price === now.price));
  return isByOthers ? [{ kind: 'change', on: now, before: { sl: known.sl, price: known.price } }] : [];
}

function wholeEntry(now: SeenTrade, evidence: Evidence): Authorship {
  const { ticket: order, lots, price, openedMsc: madeMsc } = now;
  const fills = evidence.deals.filter((deal) => deal.order === order);
  const author = now.tag ? 'known' : authorOf({ ...now, order }, fills, evidence);
  if (author === 'unclear') return author;
  return author === 'known' ? [] : [{ kind: 'entry', on: now, order, lots, price, madeMsc }];
}

/** A netted position shows only its latest order's comment, so each order that added to it is found in its deals. */
function nettedEntries(now: SeenTrade, evidence: Evidence): Authorship {
  const before = evidence.seen[now.ticket];
  if (!needsDeals(before, now, true)) return [];
  const deals = evidence.deals.filter(({ time_msc }) => time_msc <= now.changedMsc);
  const held = (some: readonly Deal[]) => (now.side === 'buy' ? netLots(some) : -netLots(some));
  if (held(deals) !== now.lots) return 'unclear';

  const sinceMsc = before && !before.isPending ? before.changedMsc : -1;
  const adds = deals.filter(
    ({ type, entry, reason, time_msc }) =>
      type === now.side && (entry === 'in' || entry === 'inout') && reason !== 'other' && time_msc > sinceMsc,
  );
  const found: ManualTrade[] = [];
  for (const order of new Set(adds.map((deal) => deal.order))) {
    const fills = adds.filter((deal) => deal.order === order);
    const [first] = fills;
    if (!first) continue;
    const volume = sum(fills.map((deal) => deal.volume));
    const author = authorOf({ ...now, order, lots: volume }, fills, evidence);
    if (author === 'unclear') return author;
    const earlierDeals = deals.slice(0, deals.indexOf(first));
    const earlier = held(earlierDeals);
    // An order that reverses a position first uses its lots to close it.
    const lots = earlier < 0 ? difference(volume, -earlier) : volume;
    const addedTo = earlier > 0 ? { lots: earlier, sl: stopBefore(now, earlierDeals, evidence) } : undefined;
    const terms = { order, lots, price: weightedPrice(fills), madeMsc: first.time_msc, addedTo };
    if (author === 'other') found.push({ kind: 'entry', on: now, ...terms });
  }
  return found;
}

/** A netted position's stop after these deals: that of Fillgate's latest add, unless it has been seen since. */
function stopBefore(now: SeenTrade, deals: readonly Deal[], { seen, requests }: Evidence): number {
  const before = seen[now.ticket]?.side === now.side ? seen[now.ticket] : undefined;
  const unseen = deals.filter(({ type, time_msc }) => type === now.side && time_msc > (before?.changedMsc ?? -1));
  const added = requests.findLast(({ orderTicket }) => unseen.some(({ order }) => order === orderTicket));
  return tighterStop(now.side, before?.sl ?? 0, termsSent(added)?.sl ?? 0);
}

/** An order is `known` if it is Fillgate's, or was judged while it was pending. */
function authorOf(
  { order, symbol, side, lots }: Pick<SeenTrade, 'symbol' | 'side' | 'lots'> & { order: Ticket },
  fills: readonly Deal[],
  { seen, requests }: Evidence,
): 'known' | 'other' | 'unclear' {
  const isOwn =
    fills.some(({ comment }) => tagOf(comment)) || requests.some(({ orderTicket }) => orderTicket === order);
  if (seen[order] || isOwn) return 'known';
  if (fills.some(({ reason }) => BY_HAND.includes(reason))) return 'other';
  const alike = requests.filter(
    ({ intent, orderTicket }) =>
      intent.kind === 'place' &&
      orderTicket === null &&
      intent.symbol === symbol &&
      sideOf(intent.type) === side &&
      intent.volume >= lots,
  );
  if (alike.length === 0) return 'other';
  return alike.some(({ stage }) => ['pending', 'unknown'].includes(stateOf(stage))) ? 'unclear' : 'known';
}

function bearsOn({ intent, orderTicket }: StoredRequest, { ticket }: SeenTrade, deals: readonly Deal[]): boolean {
  if (intent.kind === 'levels') return intent.identifier === ticket;
  if (intent.kind === 'modify') return intent.order === ticket;
  return intent.kind === 'place' && (orderTicket === ticket || deals.some(({ order }) => order === orderTicket));
}

/** The stop and the price that a request named. The stop of an entry may have been set after its fill. */
function termsSent(request: StoredRequest | undefined): Pick<SeenTrade, 'sl' | 'price'> | undefined {
  if (!request) return undefined;
  const { intent, sent } = request;
  if (sent) return { sl: sent.sl, price: openingPrice(sent.type, sent.price, sent.stoplimit) };
  return { sl: ('sl' in intent && intent.sl) || 0, price: ('price' in intent && intent.price) || 0 };
}

function isOwnStop(now: SeenTrade, own: readonly StoredRequest[], { seen, deals, requests }: Evidence): boolean {
  const named = own.some((request) => {
    const { intent } = request;
    if (intent.kind === 'place')
      return request === own.at(-1) && !seen[now.ticket]?.sl && termsSent(request)?.sl === now.sl;
    return ('sl' in intent && intent.sl === now.sl) || (now.sl > 0 && termsSent(request)?.sl === now.sl);
  });
  // An order that adds to a netted position gives it its own stop.
  const sinceMsc = seen[now.ticket]?.changedMsc ?? -1;
  const added = deals.findLast(({ entry, time_msc }) => entry !== 'out' && time_msc > sinceMsc)?.order;
  const adding = added && (seen[added] ?? termsSent(requests.find(({ orderTicket }) => orderTicket === added)));
  return named || (adding ? adding.sl === now.sl && added !== now.ticket : false);
}
