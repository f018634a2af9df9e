/** Works new or changed deals into the trades that are stored. Pure. */
import { groupBy } from '../../trading/group-by.js';
import { fillKey, isTrade, type Fill, type KnownDeal } from '../fill.js';
import type { StoredFill, StoredTrade } from '../record.entities.js';
import { tradeIdOf } from '../trade-ids.js';
import { belongsToPosition, moneyFill, pairDeals, type PairedTrade } from './pair-deals.js';
import type { TradeMemory } from './trade-figures.js';

export interface StoredRows {
  trades: readonly StoredTrade[];
  /** All of those trades' fills, and those of the deals that have changed. */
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

/** A trade keeps its id, and so its notes, as long as it keeps any of its fills. */
export function draftTrades(account: string, stored: StoredRows, deals: readonly KnownDeal[], digits: number): Drafts {
  const [fillsBefore, unmatched] = [byKey(stored.fills, fillKey), byKey(stored.trades, ({ id }) => id)];
  const identify = (paired: PairedTrade): TradeDraft[] => {
    const before = paired.fills
      .map((fill) => unmatched.get(fillsBefore.get(fillKey(fill))?.tradeId ?? ''))
      .find((trade) => trade?.figures.side === paired.side);
    if (before) unmatched.delete(before.id);
    const first = paired.fills.find(({ effect }) => effect !== 'charge');
    const { seenStop = null, lotValue = null } = before ?? {};
    return first ? [{ ...paired, id: before?.id ?? tradeIdOf(account, first), seenStop, lotValue }] : [];
  };

  // The opening part of a reversal stays as it is if the trade that it closed is not at hand.
  const isCarried = (fill: Fill) =>
    fill.effect === 'opens' && fill.deal.entry === 'inout' && !fillsBefore.has(fillKey({ ...fill, effect: 'closes' }));
  const carried = byKey(stored.fills.filter(isCarried), ({ deal }) => deal.position_id);
  const all = byKey([...stored.fills.filter((fill) => !isCarried(fill)), ...deals], ({ deal }) => deal.ticket);
  const hasPosition = ({ deal }: KnownDeal) => isTrade(deal) || belongsToPosition(deal);
  const byPosition = groupBy([...all.values()].filter(hasPosition), ({ deal }) => deal.position_id);

  const paired = [...new Set([...byPosition.keys(), ...carried.keys()])].map((position) =>
    pairDeals(byPosition.get(position) ?? [], digits, carried.get(position)),
  );
  return {
    trades: paired.flatMap(({ trades }) => trades.flatMap(identify)),
    loose: [
      ...paired.flatMap(({ loose }) => loose),
      ...[...all.values()].filter((known) => !hasPosition(known)).map(moneyFill),
    ],
  };
}

export function byKey<Row, Key>(rows: readonly Row[], keyOf: (row: Row) => Key): Map<Key, Row> {
  return new Map(rows.map((row) => [keyOf(row), row]));
}
