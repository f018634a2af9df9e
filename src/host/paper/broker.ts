import { TerminalFailure } from '../../protocol/failure.js';
import type { ManualResult, ManualTrade, PaperFault, PaperState } from '../../protocol/paper.js';
import { NO_TICKET, type TradeRequest, type TradeResult } from '../../trading/records.js';
import { CREDIT_DEALS, type DealType } from '../../trading/vocabulary.js';
import type { BooksFile } from './books-file.js';
import type { Books } from './books.js';
import { transfer } from './dealing.js';
import { Desk } from './desk.js';
import type { Entry, Job } from './entries.js';
import { addFault, isInForce, takeFault, type ReadFault } from './faults.js';
import { Feeds } from './feeds.js';
import type { Instrument } from './instruments.js';
import { tradeByHand } from './manual.js';
import type { Quote } from './price-feed.js';
import { receive, runJob, type Reception } from './reception.js';
import { chargeSwap, rollOver } from './swap.js';
import { runTriggers } from './triggers.js';
import { quotablePrice, toPrice } from './units.js';
import { accountFigures } from './valuation.js';

/** What all of a driver's brokers share. */
export interface Exchange {
  feeds: Feeds;
  now: () => number;
  /** Called whenever a broker's books change, for it may now have something to wait for or to flush. */
  wake: (broker: Broker) => void;
}

/**
 * The broker's side of one account, which goes on whether or not a terminal is connected.
 * Every change is on disk before anyone hears of it. If the disk fails it goes on in memory, as a real broker would go on.
 */
export class Broker {
  /** Hears the entries of each change once they are written. */
  onChange: ((entries: readonly Entry[]) => void) | undefined;
  /** Hears that the file's `failure` may have begun or ended. */
  onFailureChange: (() => void) | undefined;

  private readonly books: Books;
  private readonly awaited = new WeakMap<Job, (result: TradeResult) => void>();
  private triggeredUtcS = 0;

  constructor(
    readonly file: BooksFile,
    private readonly exchange: Exchange,
  ) {
    this.books = file.books;
  }

  /** Whether time alone can change anything. */
  get waiting(): boolean {
    const { positions, orders, jobs, lags, faults } = this.books;
    const ending = faults.some((fault) => fault.untilUtcMs !== undefined);
    return positions.size + orders.size + jobs.length + lags.length > 0 || ending;
  }

  /** The account now, without the work that has fallen due. */
  peek(): Desk {
    return new Desk(this.books, this.exchange.feeds.of(this.books.settings), this.exchange.now());
  }

  /** Does all that has fallen due, and returns the account as it then is. */
  advance(): Desk {
    const desk = this.peek();
    const { books, nowUtcMs } = desk;
    const faults = books.faults.filter((fault) => isInForce(fault, nowUtcMs));
    if (faults.length < books.faults.length) books.post('faults', faults);
    const lags = books.lags.filter((lag) => nowUtcMs < lag.untilUtcMs);
    if (lags.length < books.lags.length) books.post('lags', lags);
    rollOver(desk);

    if (!desk.isPriced) {
      this.commit();
      return desk;
    }
    // Once a tick, however many calls there are: it is the only step that visits every position.
    if (this.triggeredUtcS !== desk.nowUtcS) runTriggers(desk);
    this.triggeredUtcS = desk.nowUtcS;
    this.commit();

    for (let job = books.jobs[0]; job && job.dueUtcMs <= nowUtcMs; job = books.jobs[0]) {
      // One line holds both the job's removal and its effects, so no kill can make it run twice.
      books.post('jobs', books.jobs.slice(1));
      const result = runJob(desk, job);
      this.commit();
      if (result) this.awaited.get(job)?.(result);
    }
    return desk;
  }

  /** Relayed prices move more often than once a second. */
  pricesMoved(): void {
    this.triggeredUtcS = 0;
  }

  send(request: TradeRequest): Reception {
    const reception = receive(this.advance(), request);
    this.commit();
    // A restart would lose an order that is only in memory, so it is not confirmed. The way out is never held up.
    const places = request.action === 'pending' || (request.action === 'deal' && request.position === NO_TICKET);
    if (places && this.file.failure) throw this.file.failure.error;
    return reception;
  }

  resultOf(job: Job): Promise<TradeResult> {
    return new Promise((resolve) => this.awaited.set(job, resolve));
  }

  /** Whether this read meets the fault, which it then uses up. */
  meets(fault: ReadFault): boolean {
    const met = takeFault(this.books, [fault]) !== undefined;
    this.commit();
    return met;
  }

  setPrice(symbol: string, quote: Quote | null): void {
    const desk = this.advance();
    const instrument = desk.listed(symbol);
    if (desk.books.settings.feed)
      throw new TerminalFailure('bad_command', 'This account takes its prices from the one that it follows.');
    const others = this.books.held.filter((held) => held.symbol !== symbol);
    this.books.post('held', quote ? [...others, { symbol, ...checkedQuote(quote, instrument) }] : others);
    runTriggers(desk);
    this.commit();
  }

  transfer(type: DealType, amount: number): void {
    const desk = this.advance();
    const available = availableToTake(desk, type);
    if (amount < 0 && -amount > available) {
      throw new TerminalFailure('bad_command', `At most ${available.toFixed(2)} can be taken out now.`);
    }
    transfer(desk, type, amount);
    // Credit that is taken back can leave too little margin.
    if (desk.isPriced) runTriggers(desk);
    this.commit();
  }

  chargeSwap(nights: number): void {
    const desk = this.advance();
    chargeSwap(this.books, nights);
    if (desk.isPriced) runTriggers(desk);
    this.commit();
  }

  tradeByHand(trade: ManualTrade): ManualResult {
    const result = tradeByHand(this.advance(), trade);
    this.commit();
    return result;
  }

  setFault(fault: PaperFault | null): void {
    const desk = this.advance();
    if (fault) {
      addFault(this.books, fault, desk.nowUtcMs);
    } else {
      // Jobs stay: the requests behind them have reached the broker.
      this.books.post('faults', []);
      this.books.post('lags', []);
    }
    this.commit();
  }

  paperState(): PaperState {
    const nowUtcMs = this.exchange.now();
    return {
      sends: this.books.sends,
      faults: this.books.faults
        .filter((fault) => isInForce(fault, nowUtcMs))
        .map(({ kind, count, ms }) => (ms === undefined ? { kind, count } : { kind, count, ms })),
      heldPrices: [...this.books.held],
    };
  }

  private commit(): void {
    if (this.books.unsaved.length === 0) return;
    const entries = this.books.takeUnsaved();
    this.exchange.wake(this);
    const failedBefore = this.file.failure !== undefined;
    this.file.append(entries);
    if (failedBefore || this.file.failure) this.onFailureChange?.();
    this.onChange?.(entries);
  }
}

/** A broker pays out neither its own credit nor money that open positions need as margin. */
function availableToTake(desk: Desk, type: DealType): number {
  const { balance, credit } = desk.books;
  if (CREDIT_DEALS.includes(type)) return credit;
  return Math.max(0, Math.min(balance, accountFigures(desk).margin_free));
}

function checkedQuote(quote: Quote, instrument: Instrument): Quote {
  const [bid, ask] = [quotablePrice(quote.bid, instrument), quotablePrice(quote.ask, instrument)];
  if (bid === undefined || ask === undefined) {
    const tickSize = toPrice(instrument.tickPoints, instrument);
    throw new TerminalFailure('bad_command', `bid and ask must be prices above 0 and multiples of ${tickSize}.`);
  }
  if (ask < bid) throw new TerminalFailure('bad_command', 'ask must not be below bid.');
  return { bid, ask };
}
