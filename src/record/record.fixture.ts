/** For tests: an account's record in memory. It picks the rows around new deals as `DealRecorder` and `RecordStore` do. */
import { netOf } from '../trading/deals.js';
import { sum } from '../trading/grid.js';
import { groupBy } from '../trading/group-by.js';
import { compareTickets, type Deal } from '../trading/records.js';
import { fillKey, inDealingOrder, type DealFacts, type KnownDeal } from './fill.js';
import { hasPosition } from './pairing/pair-deals.js';
import { bookedBy, changesTo } from './pairing/record-changes.js';
import { draftTrades, type StoredRows } from './pairing/trade-drafts.js';
import { rOf } from './pairing/trade-figures.js';
import { packDay, type FillOfDay, type PackedDay } from './performance/packed-day.js';
import { dayOf } from './period.js';
import { PeriodTallies, type Selection } from './performance/period-tallies.js';
import { figuresOfPeriod } from './performance/report.js';
import type { RowChanges } from './record-store.js';
import type { StoredFill, StoredTrade } from './record.entities.js';

export type TestDeal = Deal & DealFacts;

export class TestRecord {
  booked = 0;
  readonly days = new Map<number, PackedDay>();
  private readonly tradeRows = new Map<string, StoredTrade>();
  private readonly fillRows = new Map<string, StoredFill>();

  /** Every trade gets this `lotValue`. The broker's clock is UTC. */
  constructor(readonly terms: { digits: number; lotValue: number } = { digits: 2, lotValue: 100_000 }) {}

  /** By their first fills. */
  get trades(): StoredTrade[] {
    const ids = new Set(this.fills.map(({ tradeId }) => tradeId ?? ''));
    return [...ids].flatMap((id) => this.tradeRows.get(id) ?? []);
  }

  get fills(): StoredFill[] {
    return inDealingOrder([...this.fillRows.values()]);
  }

  add(listed: readonly TestDeal[]): this {
    if (listed.length === 0) return this;
    const { digits, lotValue } = this.terms;
    const deals = listed.map(({ origin, orderStop, ...deal }) => {
      return { deal, facts: { origin, orderStop }, at: new Date(deal.time_msc), timeAssumed: false };
    });
    const stored = this.rowsAround(deals);
    const drafts = draftTrades('acc_test', stored, deals, digits);
    const trades = drafts.trades.map((trade) => ({ ...trade, lotValue }));
    const changes = changesTo(stored, { ...drafts, trades }, 'acc_test', digits);
    apply(this.tradeRows, changes.trades, ({ id }) => id);
    apply(this.fillRows, changes.fills, fillKey);
    this.booked = sum([this.booked, bookedBy(changes)]);

    const byDay = groupBy(this.fills, ({ at }) => dayOf(at));
    for (const day of changes.days) {
      const fills = byDay.get(day)?.map((fill) => this.withTrade(fill));
      if (fills) this.days.set(day, packDay(fills, digits));
      else this.days.delete(day);
    }
    return this;
  }

  private rowsAround(deals: readonly KnownDeal[]): StoredRows {
    const tickets = deals.map(({ deal }) => deal.ticket).sort(compareTickets);
    const isFromEarliest = (ticket: string) => compareTickets(ticket, tickets[0] ?? ticket) >= 0;
    const all = [...this.fillRows.values()];
    const own = all.filter(({ ticket }) => tickets.includes(ticket));
    const positions = [...deals, ...own].filter(hasPosition).map(({ deal }) => deal.position_id);
    const trades = [...this.tradeRows.values()].filter(
      ({ positionId, reversedBy }) => positions.includes(positionId) && (!reversedBy || isFromEarliest(reversedBy)),
    );
    const isAround = ({ tradeId, effect, deal }: StoredFill) =>
      tradeId
        ? trades.some(({ id }) => id === tradeId)
        : effect === 'charge' && positions.includes(deal.position_id) && isFromEarliest(deal.ticket);
    return { trades, fills: all.filter((fill) => own.includes(fill) || isAround(fill)) };
  }

  private withTrade(fill: StoredFill): FillOfDay {
    const trade = this.tradeRows.get(fill.tradeId ?? '');
    if (!trade) return fill;
    const { figures, source, strategy, openedAt } = trade;
    const result = fill.ends ? { net: netOf(figures), r: rOf(figures) } : undefined;
    return { ...fill, trade: { heading: { symbol: figures.symbol, source, strategy }, openedAt, result } };
  }
}

export function performanceOf(records: readonly TestRecord[], selection: Partial<Selection> = {}, limit = 1000) {
  const days = records.flatMap((record) => [...record.days].map(([day, packed]) => ({ day, packed })));
  days.sort((a, b) => a.day - b.day);
  const tallies = new PeriodTallies(days, { fromS: 0, toS: Infinity, zone: 'UTC', ...selection });
  return figuresOfPeriod(tallies, records[0]?.terms.digits ?? 2, new Map(), { limit, curves: true });
}

/** Refuses a second row with one key, as the database does. */
function apply<Row>(rows: Map<string, Row>, { removed, added }: RowChanges<Row>, keyOf: (row: Row) => string): void {
  for (const row of removed) rows.delete(keyOf(row));
  for (const row of added) {
    if (rows.has(keyOf(row))) throw new Error(`There is already a row ${keyOf(row)}.`);
    rows.set(keyOf(row), row);
  }
}
