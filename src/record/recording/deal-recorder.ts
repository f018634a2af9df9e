import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { toUtcMs } from '../../trading/broker-time.js';
import { isTrade, latestSecondOf } from '../../trading/deals.js';
import { sum } from '../../trading/grid.js';
import { byKey } from '../../trading/group-by.js';
import { compareTickets, type Deal, type Ticket } from '../../trading/records.js';
import { fillKey, type DealFacts, type KnownDeal } from '../fill.js';
import { hasPosition } from '../pairing/pair-deals.js';
import { bookedBy, changesTo } from '../pairing/record-changes.js';
import { draftTrades, type StoredRows, type TradeDraft } from '../pairing/trade-drafts.js';
import { USUAL_CLOCK } from '../period.js';
import { QualityMetrics } from '../quality/quality-metrics.js';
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
    private readonly metrics: QualityMetrics,
  ) {}

  async record(terminal: RemoteTerminal, record: AccountRecord, listed: readonly Deal[]): Promise<Recorded> {
    const tickets = [...listed.map(ticketOf), ...record.unclaimed];
    const stored = await this.store.fillsOfDeals(record.accountId, tickets);
    const before = byKey(stored, ticketOf);
    const news = distinct(listed).filter((deal) => isNews(deal, before.get(deal.ticket), record));
    if (news.length === 0 && record.unclaimed.length === 0) return { record };

    const fresh = news.filter(({ ticket }) => !before.has(ticket));
    const waiting = record.unclaimed.flatMap((ticket) => before.get(ticket)?.deal ?? []);
    const { facts, unclaimed } = await this.lookUp(terminal, [...fresh, ...waiting]);
    const claimed = waiting.filter(({ ticket }) => facts.get(ticket)?.origin);
    const deals = distinct([...claimed, ...news]).map((deal) =>
      knownDeal(deal, facts.get(deal.ticket) ?? before.get(deal.ticket)?.facts ?? {}, record),
    );

    const next = {
      ...record,
      latestS: latestSecondOf(news, record.latestS),
      timeAssumed: record.timeAssumed || deals.some(({ timeAssumed }) => timeAssumed),
      unclaimed,
    };
    if (deals.length === 0) return { record: isDeepStrictEqual(next, record) ? record : await this.store.commit(next) };
    return this.commit(terminal, next, await this.rowsAround(record.accountId, deals, stored), deals);
  }

  /** `stops` are by a trade's id. Returns the record as it is stored now. */
  async noteStops(
    terminal: RemoteTerminal,
    record: AccountRecord,
    open: readonly StoredTrade[],
    stops: ReadonlyMap<string, number>,
  ): Promise<AccountRecord> {
    if (stops.size === 0) return record;
    const trades = open.filter(({ id }) => stops.has(id));
    const rows = { trades, fills: await this.store.fillsOfTrades([...stops.keys()]) };
    const withStop = (trade: TradeDraft) => ({ ...trade, seenStop: stops.get(trade.id) ?? null });
    return (await this.commit(terminal, record, rows, [], withStop)).record;
  }

  /** `unclaimed` are the deals of a program that may yet turn out to be those of an unsettled request. */
  private async lookUp(terminal: RemoteTerminal, deals: readonly Deal[]) {
    // Read first: a request that is settled after this has its order's ticket by the next time.
    const mayBeClaimed = await this.requests.hasUnsettled(terminal.account);
    const gathered = await this.facts.of(terminal, deals);
    const facts = new Map(deals.map(({ ticket }, index) => [ticket, gathered[index]]));
    const isUnclaimed = (deal: Deal) => isTrade(deal) && deal.reason === 'expert' && !facts.get(deal.ticket)?.origin;
    return { facts, unclaimed: mayBeClaimed ? deals.filter(isUnclaimed).slice(0, MAX_UNCLAIMED).map(ticketOf) : [] };
  }

  /** The stored rows that these deals can change. `stored` include the deals' own fills, if they have any. */
  private async rowsAround(account: string, deals: readonly KnownDeal[], stored: StoredFill[]): Promise<StoredRows> {
    const tickets = new Set(deals.map(({ deal }) => deal.ticket));
    const own = stored.filter(({ ticket }) => tickets.has(ticket));
    const positions = [...new Set([...deals, ...own].filter(hasPosition).map(({ deal }) => deal.position_id))];
    const earliest = [...tickets].reduce((a, b) => (compareTickets(a, b) < 0 ? a : b));
    const trades = await this.store.tradesOfPositions(account, positions, earliest);
    const fills = await this.store.fillsOfTrades(trades.map(({ id }) => id));
    const charges = await this.store.looseCharges(account, positions, earliest);
    return { trades, fills: [...byKey([...own, ...fills, ...charges], fillKey).values()] };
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
    const committed = await this.store.commit({ ...record, booked }, changes);
    this.metrics.count(record, changes.fills.added, stored.fills);
    return { record: committed, changes };
  }
}

const ticketOf = ({ ticket }: { ticket: Ticket }) => ticket;
const distinct = (deals: readonly Deal[]) => [...byKey(deals, ticketOf).values()];

/** A broker can change a deal. One whose time was assumed is news once more when the broker's clock is known. */
function isNews(deal: Deal, stored: StoredFill | undefined, { clock }: AccountRecord): boolean {
  return !stored || !isDeepStrictEqual(stored.deal, deal) || (stored.timeAssumed && clock !== null);
}

function knownDeal(deal: Deal, facts: DealFacts, { clock }: AccountRecord): KnownDeal {
  const at = new Date(Math.max(0, toUtcMs(deal.time_msc, clock ?? USUAL_CLOCK)));
  return { deal, facts, at, timeAssumed: clock === null };
}
