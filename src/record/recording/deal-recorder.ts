import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { toUtcMs } from '../../trading/broker-time.js';
import { sum } from '../../trading/grid.js';
import { compareTickets, type Deal, type Ticket } from '../../trading/records.js';
import { fillKey, isTrade, type KnownDeal } from '../fill.js';
import { bookedBy, changesTo } from '../pairing/record-changes.js';
import { byKey, draftTrades, type StoredRows, type TradeDraft } from '../pairing/trade-drafts.js';
import { USUAL_CLOCK } from '../period.js';
import { RecordStore, type RecordChanges } from '../record-store.js';
import type { AccountRecord, StoredFill, StoredTrade } from '../record.entities.js';
import { DealFactsReader } from './deal-facts-reader.js';
import { LotValues } from './lot-values.js';

const MAX_UNCLAIMED = 200;

export interface Recorded {
  /** As it is stored now. */
  record: AccountRecord;
  /** Undefined if all was known already. */
  changes?: RecordChanges;
}

/** Works deals into an account's trades. A deal that it has seen changes nothing, so any read may be repeated. */
@Injectable()
export class DealRecorder {
  constructor(
    private readonly store: RecordStore,
    private readonly facts: DealFactsReader,
    private readonly lotValues: LotValues,
    private readonly requests: RequestStore,
  ) {}

  async record(terminal: RemoteTerminal, record: AccountRecord, listed: readonly Deal[]): Promise<Recorded> {
    const deals = [...byKey(listed, ({ ticket }) => ticket).values()];
    const stored = await this.store.fillsOfDeals(record.accountId, [
      ...deals.map(({ ticket }) => ticket),
      ...record.unclaimed,
    ]);
    const before = byKey(stored, ({ ticket }) => ticket);
    const isNews = (deal: Deal) => {
      const known = before.get(deal.ticket);
      return !isDeepStrictEqual(known?.deal, deal) || (known?.timeAssumed === true && record.clock !== null);
    };
    const news = deals.filter(isNews);
    if (news.length === 0 && record.unclaimed.length === 0) return { record };

    // Read first: a request that is settled after this has its order's ticket by the next time.
    const mayBeClaimed = await this.requests.hasUnsettled(record.accountId);
    const unknown = [
      ...news.filter(({ ticket }) => !before.has(ticket)),
      ...record.unclaimed.flatMap((ticket) => before.get(ticket)?.deal ?? []),
    ];
    const gathered = await this.facts.of(terminal, unknown);
    const facts = new Map(unknown.map(({ ticket }, index) => [ticket, gathered[index]]));
    const isUnclaimed = (deal: Deal) => isTrade(deal) && deal.reason === 'expert' && !facts.get(deal.ticket)?.origin;
    const claimed = unknown.filter((deal) => before.has(deal.ticket) && !isUnclaimed(deal));

    const known = [...byKey([...claimed, ...news], ({ ticket }) => ticket).values()].map((deal): KnownDeal => ({
      deal,
      facts: facts.get(deal.ticket) ?? before.get(deal.ticket)?.facts ?? {},
      at: new Date(Math.max(0, toUtcMs(deal.time_msc, record.clock ?? USUAL_CLOCK))),
      timeAssumed: record.clock === null,
    }));
    const next = {
      ...record,
      latestS: news.reduce((latestS, { time_msc }) => Math.max(latestS, Math.floor(time_msc / 1000)), record.latestS),
      timeAssumed: record.timeAssumed || (known.length > 0 && record.clock === null),
      unclaimed: mayBeClaimed
        ? unknown
            .filter(isUnclaimed)
            .slice(0, MAX_UNCLAIMED)
            .map(({ ticket }) => ticket)
        : [],
    };
    if (known.length === 0) return { record: isDeepStrictEqual(next, record) ? record : await this.store.commit(next) };
    const tickets = new Set(known.map(({ deal }) => deal.ticket));
    const rows = await this.rowsAround(
      record.accountId,
      known,
      stored.filter(({ ticket }) => tickets.has(ticket)),
    );
    return this.commit(terminal, next, rows, known);
  }

  /** `stops` are by a trade's id. */
  async noteStops(
    terminal: RemoteTerminal,
    record: AccountRecord,
    trades: StoredTrade[],
    stops: ReadonlyMap<string, number>,
  ) {
    const rows = { trades, fills: await this.store.fillsOfTrades(trades.map(({ id }) => id)) };
    return this.commit(terminal, record, rows, [], (trade) => ({ ...trade, seenStop: stops.get(trade.id) ?? null }));
  }

  private async rowsAround(account: string, deals: readonly KnownDeal[], changed: StoredFill[]): Promise<StoredRows> {
    const positions = new Set([...deals, ...changed].map(({ deal }) => deal.position_id));
    const earliest = deals.map(({ deal }) => deal.ticket).reduce((a: Ticket, b) => (compareTickets(a, b) < 0 ? a : b));
    const trades = await this.store.tradesOfPositions(account, [...positions], earliest);
    const fills = await this.store.fillsOfTrades(trades.map(({ id }) => id));
    return { trades, fills: [...byKey([...changed, ...fills], fillKey).values()] };
  }

  private async commit(
    terminal: RemoteTerminal,
    record: AccountRecord,
    stored: StoredRows,
    deals: readonly KnownDeal[],
    amend = (trade: TradeDraft) => trade,
  ): Promise<Recorded> {
    const { accountId, currencyDigits } = record;
    const drafts = draftTrades(accountId, stored, deals, currencyDigits);
    const trades = await this.lotValues.addTo(drafts.trades.map(amend), terminal, record);
    const changes = changesTo(stored, { ...drafts, trades }, accountId, currencyDigits);
    const booked = sum([record.booked, bookedBy(changes)]);
    return { record: await this.store.commit({ ...record, booked }, changes), changes };
  }
}
