import { Clock } from '../clock/clock.js';
import { PacedTask } from '../clock/paced-task.js';
import type { KeyedTasks } from '../platform/keyed-tasks.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import type { AccountChange, FeedParts } from '../protocol/feed.js';
import type { Deal } from '../trading/records.js';
import type { AccountFollower, FeedListener } from './account-follower.js';
import { consumerTaskKey, type Consume, type ConsumerOptions, type Interest, type PushedQuote } from './consumer.js';
import type { DealInbox } from './deal-inbox.js';
import type { Feed } from './feed.js';

const RETRY_MS = 1000;
const MAX_QUOTES_KEPT = 1000;

interface CallContext {
  options: ConsumerOptions;
  consume: Consume<never>;
  feed: Feed;
  keyedTasks: KeyedTasks;
  /** For a consumer with a `dealCursor`. */
  inbox: DealInbox | undefined;
}

/** Calls one consumer about one account, for as long as this worker follows it. */
export class ConsumerCall implements FeedListener {
  private readonly follower: AccountFollower;
  private readonly task = new PacedTask(() => this.run());
  private readonly quotes: PushedQuote[] = [];

  constructor(
    private interest: Interest<unknown>,
    private readonly context: CallContext,
  ) {
    this.follower = context.feed.follow(interest.account, this);
    this.task.request();
  }

  get parts(): FeedParts {
    const { options, inbox } = this.context;
    return {
      figures: options.on.includes('figures'),
      lists: options.on.includes('trades'),
      deals: inbox !== undefined,
      symbols: [...(this.interest.symbols ?? [])],
      urgent: this.interest.urgent,
    };
  }

  update(interest: Interest<unknown>): void {
    this.interest = interest;
    this.context.feed.follow(interest.account, this);
    this.task.request();
  }

  stop(cause: 'unwanted' | 'lease_lost'): void {
    const { feed, inbox, keyedTasks } = this.context;
    this.task.stop();
    feed.unfollow(this.interest.account, this);
    if (inbox && cause === 'unwanted') void keyedTasks.run(`Ending: ${this.name}`, () => inbox.forget());
  }

  onChange(change: AccountChange): void {
    const { options, inbox } = this.context;
    inbox?.receive(change);
    if (options.everyQuote) this.keepQuotes(change);
    const changed = { figures: change.figures, trades: change.lists, quotes: change.quotes ?? change.unpriced };
    const isAsked = options.on.some((kind) => changed[kind]);
    if (isAsked || (inbox && (change.deals ?? change.dealsBegin))) this.task.request();
  }

  onState(): void {
    this.context.inbox?.noteGap();
    this.task.request();
  }

  private keepQuotes({ quotes = [] }: AccountChange): void {
    const atMs = Clock.nowMs();
    for (const { symbol, tick } of quotes) this.quotes.push({ symbol, tick, atMs });
    this.quotes.splice(0, this.quotes.length - MAX_QUOTES_KEPT);
  }

  private get name(): string {
    return consumerTaskKey(this.context.options.name, this.interest.account);
  }

  private async run(): Promise<number | undefined> {
    const { consume, inbox, keyedTasks } = this.context;
    const terminal = this.follower.terminal();
    if (!terminal.isConnected) return undefined;

    let againInMs: number | undefined = RETRY_MS;
    const call = async (deals: readonly Deal[]) =>
      consume(this.follower, this.interest.data as never, deals, this.quotes.splice(0));
    await keyedTasks.run(this.name, async () => {
      await (inbox ? inbox.handOver(terminal, call) : call([])).then((asked) => {
        againInMs = typeof asked === 'number' ? asked : undefined;
        // A terminal's trouble shows in the account's status, so it is not logged here.
      }, unlessTerminalFailed);
    });
    return againInMs;
  }
}
