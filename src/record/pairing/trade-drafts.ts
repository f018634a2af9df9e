/** Works new or changed deals into the trades that are stored. Pure. */
import { byKey, groupBy } from '../../trading/group-by.js';
import { fillKey, type Fill, type KnownDeal } from '../fill.js';
import type { StoredFill, StoredTrade } from '../record.entities.js';
import { isIdFrom, tradeIdOf } from '../trade-ids.js';
import { hasPosition, moneyFill, pairDeals, type PairedTrade } from './pair-deals.js';
import type { TradeMemory } from './trade-figures.js';

export interface StoredRows {
  trades: readonly StoredTrade[];
  /** All of those trades' fills, those of the deals that have changed, and the charges that a late deal may claim. */
  fills: readonly StoredFill[];
}

export interface TradeDraft extends PairedTrade, TradeMemory {
  id: string;
}

export interface Drafts {
  trades: TradeDraft[];
  /** The fills that belong to no trade. */
  loose: Fill[];
}

export function draftTrades(account: string, stored: StoredRows, deals: readonly KnownDeal[], digits: number): Drafts {
  const [fillsBefore, tradesBefore] = [byKey(stored.fills, fillKey), byKey(stored.trades, ({ id }) => id)];

  // The opening part of a reversal stays as it is if the trade that it closed is not at hand.
  const isCarried = (fill: Fill) =>
    fill.effect === 'opens' && fill.deal.entry === 'inout' && !fillsBefore.has(fillKey({ ...fill, effect: 'closes' }));
  const carried = byKey(stored.fills.filter(isCarried), ({ deal }) => deal.position_id);
  const all = [...byKey([...stored.fills.filter((fill) => !isCarried(fill)), ...deals], ticketOf).values()];
  const byPosition = groupBy(all.filter(hasPosition), ({ deal }) => deal.position_id);
  const paired = [...new Set([...byPosition.keys(), ...carried.keys()])].map((position) =>
    pairDeals(byPosition.get(position) ?? [], digits, carried.get(position)),
  );

  // An id, and so the notes, stay with the fill that the id came from. That way no two trades can have the same.
  const namedAfter = (fill: Fill) => {
    const trade = tradesBefore.get(fillsBefore.get(fillKey(fill))?.tradeId ?? '');
    return trade && isIdFrom(trade.id, account, fill) ? trade : undefined;
  };
  const draftOf = (trade: PairedTrade): TradeDraft => {
    const named = trade.fills.find(namedAfter);
    const {
      id = tradeIdOf(account, trade.fills[0]),
      seenStop = null,
      lotValue = null,
    } = (named && namedAfter(named)) ?? {};
    return { ...trade, id, seenStop, lotValue };
  };
  return {
    trades: paired.flatMap(({ trades }) => trades.map(draftOf)),
    loose: [...paired.flatMap(({ loose }) => loose), ...all.filter((known) => !hasPosition(known)).map(moneyFill)],
  };
}

const ticketOf = ({ deal }: KnownDeal) => deal.ticket;
