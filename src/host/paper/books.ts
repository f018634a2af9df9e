import type { PaperSettings } from '../../protocol/paper.js';
import type { Deal, Ticket } from '../../trading/records.js';
import { CREDIT_DEALS } from '../../trading/vocabulary.js';
import type { BookedOrder, AccountSetup, BooksEntry, BooksEntryValue, OpenPosition } from './entries.js';
import { RecordHistory } from './history.js';
import { SymbolPositions } from './symbol-positions.js';
import { listInstruments } from './instruments.js';
import { roundToCent } from './units.js';

/** Orders and deals have separate ticket ranges, as in MT5, so that code which confuses the two fails a test. */
const ORDER_TICKETS_FROM = 50_000_000n;
const DEAL_TICKETS_FROM = 20_000_000n;
const LARGE_TICKETS_FROM = 2n ** 53n;

/**
 * One account's positions, orders, history and balance. It changes only through entries, which are also what is saved.
 */
export class PaperBooks {
  /** One for each listed symbol, by name. */
  readonly bySymbol: ReadonlyMap<string, SymbolPositions>;
  readonly positions = new Map<Ticket, OpenPosition>();
  readonly orders = new Map<Ticket, BookedOrder>();
  readonly historyOrders: RecordHistory<BookedOrder>;
  readonly deals: RecordHistory<Deal>;
  balance = 0;
  credit = 0;
  sends = 0;
  swapDay: number | null = null;
  held: BooksEntryValue<'held'> = [];
  faults: BooksEntryValue<'faults'> = [];
  jobs: BooksEntryValue<'jobs'> = [];
  lags: BooksEntryValue<'lags'> = [];

  private lastOrder: bigint;
  private lastDeal: bigint;
  private posted: BooksEntry[] = [];

  constructor(
    readonly setup: AccountSetup,
    archiveFolder: string,
  ) {
    this.historyOrders = new RecordHistory(archiveFolder, 'orders', (order) => order.time_done_msc);
    this.deals = new RecordHistory(archiveFolder, 'deals', (deal) => deal.time_msc);
    this.bySymbol = new Map(
      listInstruments(setup.settings).map((listed) => [listed.name, new SymbolPositions(listed)]),
    );
    const base = setup.settings.large_tickets ? LARGE_TICKETS_FROM : 0n;
    this.lastOrder = base + ORDER_TICKETS_FROM;
    this.lastDeal = base + DEAL_TICKETS_FROM;
  }

  get settings(): PaperSettings {
    return this.setup.settings;
  }

  get netting(): boolean {
    return this.settings.margin_mode === 'netting';
  }

  /** What has been posted and not yet taken to be saved. */
  get unsaved(): readonly BooksEntry[] {
    return this.posted;
  }

  /** About how many entries `snapshot` gives. */
  get size(): number {
    return this.positions.size + this.orders.size + this.historyOrders.recent.length + this.deals.recent.length;
  }

  /** Throws for a symbol that is not listed, so pass only one from the account's own records. */
  positionsIn(symbol: string): SymbolPositions {
    const inSymbol = this.bySymbol.get(symbol);
    if (!inSymbol) throw new Error(`The books name ${symbol}, which is not listed.`);
    return inSymbol;
  }

  newOrderTicket(): Ticket {
    return String(++this.lastOrder);
  }

  newDealTicket(): Ticket {
    return String(++this.lastDeal);
  }

  post(...entry: BooksEntry): void {
    this.apply(entry);
    this.posted.push(entry);
  }

  takeUnsaved(): BooksEntry[] {
    return this.posted.splice(0);
  }

  apply([kind, value]: BooksEntry): void {
    switch (kind) {
      case 'position':
        this.positionsIn(value.symbol).put(value);
        this.positions.set(value.ticket, value);
        break;
      case 'position_closed': {
        const position = this.positions.get(value);
        if (position) this.positionsIn(position.symbol).remove(value);
        this.positions.delete(value);
        break;
      }
      case 'order':
        this.orders.set(value.ticket, value);
        this.lastOrder = later(this.lastOrder, value.ticket);
        break;
      case 'order_done':
        this.orders.delete(value.ticket);
        this.historyOrders.add(value);
        this.lastOrder = later(this.lastOrder, value.ticket);
        break;
      case 'deal':
        this.deals.add(value);
        addDeal(this, value);
        this.lastDeal = later(this.lastDeal, value.ticket);
        break;
      case 'comment_sent':
        break;
      case 'archived':
        this.deals.archive.resume(value.deals);
        this.historyOrders.archive.resume(value.orders);
        [this.balance, this.credit] = [value.balance, value.credit];
        [this.lastOrder, this.lastDeal] = [BigInt(value.lastOrder), BigInt(value.lastDeal)];
        break;
      case 'sends':
        this.sends = value;
        break;
      case 'swap_day':
        this.swapDay = value;
        break;
      case 'held':
        this.held = value;
        break;
      case 'faults':
        this.faults = value;
        break;
      case 'jobs':
        this.jobs = value;
        break;
      case 'lags':
        this.lags = value;
        break;
      default:
        throw new Error(`The books hold an entry of the unknown kind ${String(kind satisfies never)}.`);
    }
  }

  /** Moves old history out of memory, if there is enough of it. Returns whether the snapshot is now shorter. */
  archiveOld(): boolean {
    return [this.deals.archiveOld(), this.historyOrders.archiveOld()].includes(true);
  }

  /** The fewest entries that give the same state. */
  *snapshot(): Generator<BooksEntry> {
    const [deals, orders] = [this.deals.archive.extent, this.historyOrders.archive.extent];
    if (deals.recordBytes + orders.recordBytes > 0) {
      const recent = { balance: 0, credit: 0 };
      for (const deal of this.deals.recent) addDeal(recent, deal);
      const [balance, credit] = [roundToCent(this.balance - recent.balance), roundToCent(this.credit - recent.credit)];
      const [lastOrder, lastDeal] = [String(this.lastOrder), String(this.lastDeal)];
      yield ['archived', { deals, orders, balance, credit, lastOrder, lastDeal }];
    }
    for (const deal of this.deals.recent) yield ['deal', deal];
    for (const order of this.historyOrders.recent) yield ['order_done', order];
    for (const order of this.orders.values()) yield ['order', order];
    for (const position of this.positions.values()) yield ['position', position];
    yield ['sends', this.sends];
    if (this.swapDay !== null) yield ['swap_day', this.swapDay];
    yield ['held', this.held];
    yield ['faults', this.faults];
    yield ['jobs', this.jobs];
    yield ['lags', this.lags];
  }
}

function addDeal(sums: { balance: number; credit: number }, deal: Deal): void {
  if (CREDIT_DEALS.includes(deal.type)) sums.credit = roundToCent(sums.credit + deal.profit);
  else sums.balance = roundToCent(sums.balance + deal.profit + deal.commission + deal.swap + deal.fee);
}

function later(last: bigint, ticket: Ticket): bigint {
  const number = BigInt(ticket);
  return number > last ? number : last;
}
