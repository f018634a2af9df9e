import type { Account } from '../accounts/account.entity.js';
import { statusOf } from '../accounts/accounts.dto.js';
import { Clock } from '../clock/clock.js';
import type { AccountFollower, FeedListener } from '../feed/account-follower.js';
import type { Feed } from '../feed/feed.js';
import { dealView } from '../market/trade.views.js';
import { tickView } from '../market/symbol.views.js';
import type { AccountChange, FeedParts, OpenLists } from '../protocol/feed.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { Terminals } from '../terminal/terminals.js';
import type { Deal } from '../trading/records.js';
import type { Subscriber } from './subscriber.js';
import { dealTransaction, listTransactions } from './transactions.js';

const FIRST_READ_WAIT_MS = 2000;
/** An older deal is no news, as when a terminal loads its history after logging in. */
const MAX_DEAL_AGE_S = 300;

/** Turns one account's feed into frames, for all the sockets that this process holds on it. */
export class AccountStream implements FeedListener {
  readonly subscribers = new Set<Subscriber>();
  private readonly follower: AccountFollower;
  /** As they were last pushed. A change is told as its difference from these. */
  private lists: OpenLists | undefined;
  /** The last `status` or `engine_disconnected` frame. */
  private status: string;

  constructor(
    public account: Account,
    private readonly feed: Feed,
    private readonly terminals: Terminals,
  ) {
    this.status = this.statusFrame();
    this.follower = feed.follow(account.id, this);
    // If this process follows the account already, the host does not push the lists again until they change.
    const { positions, orders } = this.follower;
    this.lists = positions && orders && { positions, orders };
  }

  get parts(): FeedParts {
    const symbols = [...this.subscribers].flatMap((subscriber) => subscriber.symbols);
    return { figures: true, lists: true, deals: true, symbols };
  }

  async join(subscriber: Subscriber): Promise<void> {
    this.subscribers.add(subscriber);
    // A deal after `subscribed` must not pass for one that was there from the start.
    const firstRead = this.follower.subscribe().then(() => true);
    const isInTime = await Clock.timeout(firstRead, { milliseconds: FIRST_READ_WAIT_MS, message: false });
    subscriber.begin(this.account.id);
    if (!this.terminal.session) subscriber.tell(this.status);
    if (!isInTime) void firstRead.then(() => subscriber.miss());
    this.symbolsChanged();
  }

  leave(subscriber: Subscriber): void {
    this.subscribers.delete(subscriber);
    if (this.subscribers.size > 0) void this.follower.subscribe();
    else this.feed.unfollow(this.account.id, this);
  }

  /** A socket has a new set of symbols. It gets the present tick of each, and then their changes. */
  symbolsChanged(): void {
    void this.follower.subscribe();
    this.tellTicks(this.follower.quotes.keys());
  }

  emit(event: object): void {
    const text = JSON.stringify(event);
    for (const subscriber of this.subscribers) subscriber.tell(text);
  }

  onChange({ deals = [], lists, quotes = [] }: AccountChange): void {
    for (const deal of deals) this.tellDeal(deal);
    if (lists && this.lists) for (const event of listTransactions(this.lists, lists)) this.emit(event);
    this.lists = lists ?? this.lists;
    this.tellTicks(quotes.map(({ symbol }) => symbol));
  }

  onState(): void {
    const status = this.statusFrame();
    if (status === this.status) return;
    this.status = status;
    for (const subscriber of this.subscribers) subscriber.tell(status);
    this.tellTicks(this.follower.quotes.keys());
  }

  everySecond(): void {
    // The status also depends on the account's row, which is read again every second.
    this.onState();
    const { terminal, follower } = this;
    if (!terminal.session) return;
    const { isConnected: connected } = terminal;
    const { info } = follower;
    const lists = connected ? this.lists : undefined;
    const serverTime = connected && terminal.clock ? terminal.brokerS(Clock.nowMs()) : follower.figures?.serverTimeS;
    this.emit({
      type: 'account',
      connected,
      trade_allowed: info?.trade_allowed ?? null,
      balance: info?.balance ?? null,
      equity: info?.equity ?? null,
      credit: info?.credit ?? null,
      margin: info?.margin ?? null,
      margin_free: info?.margin_free ?? null,
      server_time: serverTime ?? null,
      positions: lists?.positions.length ?? null,
      orders: lists?.orders.length ?? null,
    });
  }

  private get terminal(): RemoteTerminal {
    return this.terminals.of(this.account.id, this.account.hostId);
  }

  private statusFrame(): string {
    const { session, state } = this.terminal;
    return JSON.stringify(
      session ? { type: 'status', ...statusOf(this.account, state, true) } : { type: 'engine_disconnected' },
    );
  }

  private tellDeal(deal: Deal): void {
    const { terminal } = this;
    if (terminal.clock && deal.time_msc / 1000 < terminal.brokerS(Clock.nowMs()) - MAX_DEAL_AGE_S) return;
    this.emit({ type: 'deal', deal: dealView(deal, terminal.clock) });
    this.emit(dealTransaction(deal));
  }

  private tellTicks(symbols: Iterable<string>): void {
    const { isConnected, clock } = this.terminal;
    for (const symbol of isConnected ? symbols : []) {
      const tick = this.follower.quotes.get(symbol)?.tick;
      if (!tick) continue;
      const text = JSON.stringify({ type: 'tick', ...tickView(symbol, tick, clock) });
      for (const subscriber of this.subscribers) subscriber.tellTick(symbol, tick, text);
    }
  }
}
