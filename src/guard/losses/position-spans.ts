/** When an account's positions were open, and what they came to, as far as its deals show. */
import { toBrokerMs } from '../../trading/broker-time.js';
import { isTrade } from '../../trading/deals.js';
import { sum } from '../../trading/grid.js';
import { groupBy } from '../../trading/group-by.js';
import type { Deal, Position, Ticket } from '../../trading/records.js';
import { net } from './amounts.js';
import type { LossReading } from './timeline.js';

/** In the broker's time. A position that opened before the deals at hand, or is still open, has no bound on that side. */
export interface Span {
  id: Ticket;
  fromMsc: number;
  toMsc: number;
  deals: readonly Deal[];
  floating: number;
}

/** MT5 names a position after the order that opened it. */
const opens = ({ entry, order, position_id }: Deal) => entry === 'in' && order === position_id;

export function byPosition(deals: readonly Deal[]): Map<Ticket, Deal[]> {
  return groupBy(deals.filter(isTrade), (deal) => deal.position_id);
}

export function spansOf(deals: readonly Deal[], positions: readonly Position[]): Span[] {
  const groups = byPosition(deals);
  const open = new Map(positions.map((position) => [position.identifier, position]));
  return [...new Set([...groups.keys(), ...open.keys()])].map((id) => {
    const [own, position] = [groups.get(id) ?? [], open.get(id)];
    const openedMsc = own.find(opens)?.time_msc ?? (own.length === 0 ? position?.time_msc : undefined);
    return {
      id,
      fromMsc: openedMsc ?? -Infinity,
      toMsc: position ? Infinity : (own.at(-1)?.time_msc ?? Infinity),
      deals: own,
      floating: position ? sum([position.profit, position.swap]) : 0,
    };
  });
}

export function heldOver(atMs: number, spans: readonly Span[], { clock }: LossReading): Span[] {
  const atMsc = toBrokerMs(atMs, clock);
  return spans.filter(({ fromMsc, toMsc }) => fromMsc < atMsc && atMsc <= toMsc);
}

/** Positions that close in the same millisecond count as still open, since their order says nothing about the equity. */
export function isFlatAfter({ position_id, time_msc }: Deal, spans: readonly Span[]): boolean {
  return !spans.some(
    ({ id, fromMsc, toMsc }) => fromMsc <= time_msc && (id === position_id ? time_msc < toMsc : time_msc <= toMsc),
  );
}

/** The positions that these deals close or reduce, but do not open. The latest comes last. */
export function openedEarlier(deals: readonly Deal[]): Ticket[] {
  const opened = new Set(deals.filter(opens).map(({ position_id }) => position_id));
  const closing = deals.filter((deal) => isTrade(deal) && deal.entry !== 'in' && !opened.has(deal.position_id));
  return [...new Set(closing.map(({ position_id }) => position_id).reverse())].reverse();
}

/**
 * What each trade made after costs, by the ticket of the deal that ended it: the one that closed the position's last lots,
 * or reversed it. Where the opening is not at hand, the last deal is taken to have ended it.
 */
export function closedTrades(deals: readonly Deal[]): Map<Ticket, number> {
  const results = new Map<Ticket, number>();
  for (const own of byPosition(deals).values()) {
    const isWhole = own.some(opens);
    let [lots, result] = [0, 0];
    for (const deal of own) {
      lots = sum([lots, deal.type === 'buy' ? deal.volume : -deal.volume]);
      result = sum([result, net([deal])]);
      const isClosed = deal.entry !== 'in' && (isWhole ? lots === 0 : deal === own.at(-1));
      if (!isClosed && deal.entry !== 'inout') continue;
      results.set(deal.ticket, result);
      result = 0;
    }
  }
  return results;
}
