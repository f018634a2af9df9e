/** The rows that differ between what is stored and what the deals now say. Pure. */
import { isDeepStrictEqual } from 'node:util';
import { netOf } from '../../trading/deals.js';
import { sum } from '../../trading/grid.js';
import { byKey } from '../../trading/group-by.js';
import { CREDIT_DEALS } from '../../trading/vocabulary.js';
import { fillKey, type Fill } from '../fill.js';
import { dayOf, secondOf } from '../period.js';
import type { RecordChanges, RowChanges } from '../record-store.js';
import type { StoredFill, StoredTrade } from '../record.entities.js';
import { strategyOf } from '../strategy.js';
import { placeOf } from '../trade-ids.js';
import { qualityOf } from './fill-quality.js';
import type { Drafts, StoredRows, TradeDraft } from './trade-drafts.js';
import { closingFill, figuresOf } from './trade-figures.js';

export function changesTo(stored: StoredRows, drafts: Drafts, account: string, digits: number): RecordChanges {
  const fillRows = [
    ...drafts.trades.flatMap((trade) => {
      const last = closingFill(trade);
      return trade.fills.map((fill) =>
        Object.assign(fillRow(account, fill), {
          tradeId: trade.id,
          ends: fill === last,
          quality: fill.effect === 'charge' ? null : qualityOf(fill, trade.lotValue, digits),
        }),
      );
    }),
    ...drafts.loose.map((fill) => fillRow(account, fill)),
  ];
  const tradeRows = drafts.trades.map((trade) => tradeRow(account, trade, digits));
  const trades = differences(stored.trades, tradeRows, ({ id }) => id);
  const fills = differences(stored.fills, fillRows, fillKey);

  // A packed fill has its trade's heading, and the last fill has its result too.
  const changed = new Set<string | null>(trades.added.map(({ id }) => id));
  const before = byKey(stored.trades, ({ id }) => id);
  const isRenamed = (trade: StoredTrade) => headingOf(trade) !== headingOf(before.get(trade.id));
  const renamed = new Set<string | null>(trades.added.filter(isRenamed).map(({ id }) => id));
  const outdated = fillRows.filter(({ tradeId, ends }) => renamed.has(tradeId) || (ends && changed.has(tradeId)));
  const times = [...fills.removed, ...fills.added, ...outdated].map(({ at }) => at);
  const sinceS = times.reduce((earliestS, at) => Math.min(earliestS, secondOf(at)), Infinity);
  return { trades, fills, days: [...new Set(times.map(dayOf))], sinceS };
}

/** What these changes add to the balance. Credit is no part of that. */
export function bookedBy({ fills }: RecordChanges): number {
  const total = (rows: Fill[]) => sum(rows.filter(({ deal }) => !CREDIT_DEALS.includes(deal.type)).map(netOf));
  return sum([total(fills.added), -total(fills.removed)]);
}

function tradeRow(accountId: string, trade: TradeDraft, digits: number): StoredTrade {
  const { id, fills, reversedBy, seenStop, lotValue } = trade;
  const [first, last] = [fills[0], closingFill(trade)];
  const figures = figuresOf(trade, trade, digits);
  return {
    id,
    accountId,
    place: placeOf(id, first.at, last?.at ?? null),
    positionId: first.deal.position_id,
    reversedBy,
    symbolKey: figures.symbol.toUpperCase(),
    source: figures.maker.source,
    strategy: strategyOf(figures.maker),
    openedAt: first.at,
    closedAt: last?.at ?? null,
    figures,
    seenStop,
    lotValue,
  };
}

function fillRow(accountId: string, fill: Fill): StoredFill {
  const { deal, facts, at, timeAssumed, effect, lots, profit, commission, swap, fee } = fill;
  const own = { deal, facts, at, timeAssumed, effect, lots, profit, commission, swap, fee };
  // Spreading one object into another takes several times as long, and a position can have thousands of fills.
  return Object.assign(own, { accountId, ticket: deal.ticket, tradeId: null, ends: false, quality: null });
}

function differences<Row>(before: readonly Row[], after: readonly Row[], keyOf: (row: Row) => string): RowChanges<Row> {
  const notAmong = (others: ReadonlyMap<string, Row>) => (row: Row) => !isDeepStrictEqual(row, others.get(keyOf(row)));
  return { removed: before.filter(notAmong(byKey(after, keyOf))), added: after.filter(notAmong(byKey(before, keyOf))) };
}

const headingOf = (trade: StoredTrade | undefined) =>
  trade && `${trade.symbolKey} ${trade.source} ${trade.strategy} ${trade.openedAt.getTime()}`;
