import { TerminalFailure } from '../../protocol/failure.js';
import type { ManualResult, ManualTrade, PaperFault, PaperState } from '../../protocol/paper.js';
import { NO_TICKET, type TradeRequest, type TradeResult } from '../../trading/records.js';
import { CREDIT_DEALS, type DealType } from '../../trading/vocabulary.js';
import type { BooksFile } from './books-file.js';
import type { PaperBooks } from './books.js';
import { transfer } from './dealing.js';
import { TradeContext } from './trade-context.js';
import type { BooksEntry, DelayedJob } from './entries.js';
import { addFault, isInForce, takeFault, type ReadFault } from './faults.js';
import { QuoteSources } from './quote-sources.js';
import type { PaperInstrument } from './instruments.js';
import { tradeByHand } from './manual.js';
import type { BidAsk } from './quote-source.js';
import { handleOrderSend, runJob, type BrokerResponse } from './order-send.js';
import { chargeSwap, rollOver } from './swap.js';
import { runTriggers } from './triggers.js';
import { quotablePrice, toPrice } from './units.js';
import { accountFigures } from './valuation.js';

/** What all the paper accounts of a host share. */
export interface BrokerEnvironment {
  quoteSources: QuoteSources;
  now: () => number;
  /** Called whenever a broker's books change, for it may now have something to wait for or to flush. */
  markActive: (broker: Broker) => void;
}

/**
 * The broker's side of one account, which goes on whether or not a terminal is connected.
 * Every change is written before it is reported. If the disk fails, the account goes on in memory.
 */
export class Broker {
  /** Called with the entries of each change, once they are written. */
  onChange: ((entries: readonly BooksEntry[]) => void) | undefined;
  /** Called when the file's `failure` may have been set or cleared. */
  onFailureChange: (() => void) | undefined;

  private readonly books: PaperBooks;
  private readonly awaited = new WeakMap<DelayedJob, (result: TradeResult) => void>();
  private triggeredUtcS = 0;

  constructor(
    readonly file: BooksFile,
    private readonly environment: BrokerEnvironment,
  ) {
    this.books = file.books;
  }

  /** Whether the account can change without a call, as when a stop triggers or a fault ends. */
  get waiting(): boolean {
    const { positions, orders, jobs, lags, faults } = this.books;
    const ending = faults.some((fault) => fault.untilUtcMs !== undefined);
    return positions.size + orders.size + jobs.length + lags.length > 0 || ending;
  }

  /** The account as it is. Unlike `advance`, it triggers no stop and runs no delayed job. */
  peek(): TradeContext {
    return new TradeContext(this.books, this.environment.quoteSources.of(this.books.settings), this.environment.now());
  }

  /** Ends expired faults, charges swap, triggers stops and orders, and runs the delayed jobs that are due. */
  advance(): TradeContext {
    const context = this.peek();
    const { books, nowUtcMs } = context;
    const faults = books.faults.filter((fault) => isInForce(fault, nowUtcMs));
    if (faults.length < books.faults.length) books.post('faults', faults);
    const lags = books.lags.filter((lag) => nowUtcMs < lag.untilUtcMs);
    if (lags.length < books.lags.length) books.post('lags', lags);
    rollOver(context);

    if (!context.isPriced) {
      this.commit();
      return context;
    }
    // At most once a second, since prices change no faster and this step visits every position.
    if (this.triggeredUtcS !== context.nowUtcS) runTriggers(context);
    this.triggeredUtcS = context.nowUtcS;
    this.commit();

    for (let job = books.jobs[0]; job && job.dueUtcMs <= nowUtcMs; job = books.jobs[0]) {
      // One line holds both the job's removal and its effects, so no kill can make it run twice.
      books.post('jobs', books.jobs.slice(1));
      const result = runJob(context, job);
      this.commit();
      if (result) this.awaited.get(job)?.(result);
    }
    return context;
  }

  /** Makes the next `advance` check the triggers again, because relayed prices can change within a second. */
  pricesMoved(): void {
    this.triggeredUtcS = 0;
  }

  send(request: TradeRequest): BrokerResponse {
    const response = handleOrderSend(this.advance(), request);
    this.commit();
    // A restart would lose an entry that could not be saved, so it is not confirmed. An exit is confirmed all the same.
    const places = request.action === 'pending' || (request.action === 'deal' && request.position === NO_TICKET);
    if (places && this.file.failure) throw this.file.failure.error;
    return response;
  }

  resultOf(job: DelayedJob): Promise<TradeResult> {
    return new Promise((resolve) => this.awaited.set(job, resolve));
  }

  /** Whether this fault is injected. If so, one of its count is used up. */
  consumeFault(fault: ReadFault): boolean {
    const met = takeFault(this.books, [fault]) !== undefined;
    this.commit();
    return met;
  }

  setPrice(symbol: string, quote: BidAsk | null): void {
    const context = this.advance();
    const instrument = context.listed(symbol);
    if (context.books.settings.feed)
      throw new TerminalFailure('bad_command', 'This account takes its prices from the one that it follows.');
    const others = this.books.held.filter((held) => held.symbol !== symbol);
    this.books.post('held', quote ? [...others, { symbol, ...checkedQuote(quote, instrument) }] : others);
    runTriggers(context);
    this.commit();
  }

  transfer(type: DealType, amount: number): void {
    const context = this.advance();
    const available = availableToTake(context, type);
    if (amount < 0 && -amount > available) {
      throw new TerminalFailure('bad_command', `At most ${available.toFixed(2)} can be taken out now.`);
    }
    transfer(context, type, amount);
    // Credit that is taken back can leave too little margin.
    if (context.isPriced) runTriggers(context);
    this.commit();
  }

  chargeSwap(nights: number): void {
    const context = this.advance();
    chargeSwap(this.books, nights);
    if (context.isPriced) runTriggers(context);
    this.commit();
  }

  tradeByHand(trade: ManualTrade): ManualResult {
    const result = tradeByHand(this.advance(), trade);
    this.commit();
    return result;
  }

  setFault(fault: PaperFault | null): void {
    const context = this.advance();
    if (fault) {
      addFault(this.books, fault, context.nowUtcMs);
    } else {
      // Delayed jobs are kept, because their requests have already reached the broker.
      this.books.post('faults', []);
      this.books.post('lags', []);
    }
    this.commit();
  }

  paperState(): PaperState {
    const nowUtcMs = this.environment.now();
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
    this.environment.markActive(this);
    const failedBefore = this.file.failure !== undefined;
    this.file.append(entries);
    if (failedBefore || this.file.failure) this.onFailureChange?.();
    this.onChange?.(entries);
  }
}

/** A broker pays out neither its own credit nor money that open positions need as margin. */
function availableToTake(context: TradeContext, type: DealType): number {
  const { balance, credit } = context.books;
  if (CREDIT_DEALS.includes(type)) return credit;
  return Math.max(0, Math.min(balance, accountFigures(context).margin_free));
}

function checkedQuote(quote: BidAsk, instrument: PaperInstrument): BidAsk {
  const [bid, ask] = [quotablePrice(quote.bid, instrument), quotablePrice(quote.ask, instrument)];
  if (bid === undefined || ask === undefined) {
    const tickSize = toPrice(instrument.tickPoints, instrument);
    throw new TerminalFailure('bad_command', `bid and ask must be prices above 0 and multiples of ${tickSize}.`);
  }
  if (ask < bid) throw new TerminalFailure('bad_command', 'ask must not be below bid.');
  return { bid, ask };
}
