import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { PacedTask } from '../../clock/paced-task.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { mergeParts, type AccountChange, type FeedParts } from '../../protocol/feed.js';
import type { Deal } from '../../trading/records.js';
import type { Terminal } from '../terminal.js';
import { DealTracker } from './deal-tracker.js';
import { QuoteTracker } from './quote-tracker.js';
import { Subscription, type LatestReads } from './subscription.js';

const RETRY_MS = 500;
/** Without a position, an account's figures change only with its deals. */
const FLAT_POLL_MS = 500;
/** Between two looks for the trades of an account that is followed as `urgent`. */
const URGENT_POLL_MS = 25;
const LEAST_REST_MS = 25;
const LONGEST_REST_MS = 1000;

/** A gateway's connection. */
export interface FeedRecipient {
  push(change: AccountChange): void;
}

interface SampledAccount {
  id: string;
  log: Logger;
  /** Undefined while it is not connected. */
  terminal(): Terminal | undefined;
  /** A read with the usual time limit. */
  read<Result>(work: (terminal: Terminal) => Promise<Result>): Promise<Result>;
  /** Reads the figures into `lastFigures`. */
  readFigures(): Promise<void>;
  lastFigures(): LatestReads['figures'];
}

/**
 * Reads what the gateways follow of one account when its driver reports a change, and pushes the differences.
 * However many gateways follow it, the terminal is read once. Prices, lists and deals are read apart, so that a slow or
 * failing history holds up no price.
 */
export class AccountSampler {
  private readonly subscriptions = new Map<FeedRecipient, Subscription>();
  private parts = mergeParts([]);
  private readonly latest: LatestReads = { quotes: new QuoteTracker(), hasDeals: false };
  private deals: DealTracker | undefined;
  private readonly pricesTask = this.taskOf((terminal) => this.readPrices(terminal));
  private readonly listsTask = this.taskOf(() => this.readLists());
  private readonly dealsTask = this.taskOf(() => this.readDeals());
  private readonly lookTask = this.taskOf((terminal) => this.lookForTrades(terminal));

  constructor(private readonly account: SampledAccount) {}

  get isFollowed(): boolean {
    return this.subscriptions.size > 0;
  }

  /** Resolves once the parts have been read and pushed, or could not be. */
  async follow(recipient: FeedRecipient, parts: FeedParts): Promise<void> {
    const subscription = this.subscriptions.get(recipient) ?? new Subscription(parts);
    subscription.changeParts(parts);
    this.subscriptions.set(recipient, subscription);
    this.mergeSubscriptions();
    this.keepLooking();
    await Promise.all([this.pricesTask, this.listsTask, this.dealsTask].map((task) => task.requestAndWait()));
    // A terminal that is away still has its last figures.
    this.noteFigures();
    this.push();
  }

  unfollow(recipient: FeedRecipient): void {
    if (this.subscriptions.delete(recipient)) this.mergeSubscriptions();
  }

  pricesChanged(): void {
    if (this.parts.figures || this.parts.symbols.length > 0) this.pricesTask.request();
  }

  /** Anything may have happened while the terminal was away. */
  connected(): void {
    this.tradesChanged();
    this.keepLooking();
  }

  tradesChanged(): void {
    this.pricesChanged();
    if (this.parts.lists) this.listsTask.request();
    this.deals?.noteChange();
    if (this.deals) this.dealsTask.request();
  }

  private keepLooking(): void {
    if (this.parts.urgent) this.lookTask.request();
  }

  /** What the driver finds comes back as `tradesChanged`. */
  private async lookForTrades(terminal: Terminal): Promise<number | undefined> {
    if (!this.parts.urgent || !terminal.lookForTrades) return undefined;
    await terminal.lookForTrades();
    return URGENT_POLL_MS;
  }

  private mergeSubscriptions(): void {
    const { latest } = this;
    this.parts = mergeParts([...this.subscriptions.values()].map(({ parts }) => parts));
    this.deals = this.parts.deals ? (this.deals ?? new DealTracker()) : undefined;
    // What nobody follows is not kept up to date, and so must not be sent to the next one who asks.
    latest.hasDeals &&= this.parts.deals;
    latest.quotes.keepOnly(this.parts.symbols);
    if (!this.parts.figures) latest.figures = undefined;
    if (!this.parts.lists) latest.lists = undefined;
  }

  private async readPrices({ pricePollMs }: Terminal): Promise<number | undefined> {
    const { figures, symbols } = this.parts;
    const reads = symbols.map((symbol) => () => this.readQuote(symbol));
    if (figures) reads.push(() => this.account.readFigures().then(() => this.noteFigures()));

    // One at a time, so that a trade finds the terminal free. A symbol that cannot be read must not stop the others.
    const failures: unknown[] = [];
    for (const read of reads) await read().catch((error: unknown) => failures.push(error));
    this.push();
    if (failures.length > 0) throw failures[0];

    if (pricePollMs === undefined || reads.length === 0) return undefined;
    return symbols.length > 0 || this.latest.figures?.info?.margin ? pricePollMs : FLAT_POLL_MS;
  }

  /** A price that cannot be read is withdrawn. Otherwise the gateway would take it for one that stands still. */
  private async readQuote(symbol: string): Promise<void> {
    try {
      await this.account.read((terminal) => this.latest.quotes.read(terminal, symbol));
    } catch (error) {
      this.latest.quotes.dropTick(symbol);
      throw error;
    }
  }

  private noteFigures(): void {
    const figures = this.account.lastFigures();
    if (this.parts.figures && !isDeepStrictEqual(figures?.info, this.latest.figures?.info))
      this.latest.figures = figures;
  }

  private async readLists(): Promise<undefined> {
    if (!this.parts.lists) return;
    // Orders first: one that fills between the two reads then shows in both lists rather than in neither.
    const orders = await this.account.read((terminal) => terminal.orders());
    this.latest.lists = { orders, positions: await this.account.read((terminal) => terminal.positions()) };
    this.push();
  }

  private async readDeals(): Promise<number | undefined> {
    const tracker = this.deals;
    if (!tracker) return undefined;
    // Pushed inside the read: one that ends after its time limit has still marked its deals as seen.
    await this.account.read(async (terminal) => {
      const fresh = await tracker.readNew(terminal);
      this.latest.hasDeals = this.deals?.hasBegun ?? false;
      this.push(fresh);
    });
    return tracker.nextReadInMs;
  }

  private push(deals?: Deal[]): void {
    for (const [recipient, subscription] of this.subscriptions) {
      const news = subscription.takeNews(this.latest, deals);
      if (news) recipient.push({ account: this.account.id, ...news });
    }
  }

  /** A task rests for as long as it ran, which leaves a slow terminal half its time for other calls. */
  private taskOf(read: (terminal: Terminal) => Promise<number | undefined>): PacedTask {
    const work = async () => {
      const terminal = this.account.terminal();
      try {
        return terminal && (await read(terminal));
      } catch (err) {
        if (!(err instanceof TerminalFailure)) this.account.log.error({ err }, 'A followed account could not be read');
        return RETRY_MS;
      }
    };
    return new PacedTask(work, (tookMs) => Math.min(Math.max(tookMs, LEAST_REST_MS), LONGEST_REST_MS));
  }
}
