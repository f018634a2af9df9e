import type { Account } from '../accounts/account.entity.js';
import { accountView, statusOf } from '../accounts/accounts.dto.js';
import { Clock } from '../clock/clock.js';
import type { Log } from '../platform/log.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { Terminals } from '../terminal/terminals.js';
import { BookFollower } from './book-follower.js';
import type { Subscriber } from './subscriber.js';
import { TickFollower } from './tick-follower.js';

const FIRST_READ_WAIT_MS = 2000;
/** Lists lag behind each other, so for this long after a change history is read again every few seconds. */
const AFTERMATH_MS = 60_000;
const THOROUGH_EVERY_MS = 3000;

/** One account's events, for the sockets that this process holds. However many they are, the host is asked once. */
export class AccountFeed {
  readonly subscribers = new Set<Subscriber>();
  private readonly ticks = new TickFollower(this.subscribers, () => this.terminal);
  private readonly books = new BookFollower((event) => this.emit(event));
  private reading: Promise<void> | undefined;
  private owed: 'quick' | 'thorough' | undefined;
  private changedAtMs = 0;
  private thoroughAtMs = 0;
  private reporting = false;
  private funds: string | undefined;
  /** The last `status` or `engine_disconnected` event. */
  private standing: string;

  constructor(
    public account: Account,
    private readonly terminals: Terminals,
    private readonly log: Log,
  ) {
    this.standing = JSON.stringify(this.standingEvent());
  }

  private get terminal(): RemoteTerminal {
    return this.terminals.of(this.account.id, this.account.hostId);
  }

  async join(subscriber: Subscriber): Promise<void> {
    this.subscribers.add(subscriber);
    // A deal after `subscribed` must not pass for one that was there from the start.
    const attached = this.books.lists ? true : await this.firstRead();
    subscriber.begin(this.account.id);
    if (!this.terminal.session) subscriber.tell(this.standing);
    if (!attached) void this.reading?.then(() => subscriber.miss());
    subscriber.onSymbols = () => void this.ticks.follow(subscriber).catch((error: unknown) => this.note(error));
    subscriber.onSymbols();
  }

  emit(event: object): void {
    const text = JSON.stringify(event);
    for (const subscriber of this.subscribers) subscriber.tell(text);
  }

  /** The host has hinted at a change of status, positions or orders. */
  changed(): void {
    this.tellStanding();
    this.changedAtMs = Clock.nowMs();
    void this.read('quick');
  }

  everySecond(): void {
    this.tellStanding();
    const nowMs = Clock.nowMs();
    const due = nowMs - this.changedAtMs < AFTERMATH_MS && nowMs - this.thoroughAtMs >= THOROUGH_EVERY_MS;
    if (due || this.owed || !this.books.lists) void this.read('thorough');
    if (this.reporting || !this.terminal.session) return;
    this.reporting = true;
    this.report()
      .catch((error: unknown) => this.note(error))
      .finally(() => (this.reporting = false));
  }

  private async firstRead(): Promise<boolean> {
    const read = (this.reading ?? this.read('thorough')).then(() => true);
    return (await Clock.timeout(read, { milliseconds: FIRST_READ_WAIT_MS, message: false })) ?? false;
  }

  private standingEvent(): object {
    const { session, state } = this.terminal;
    return session ? { type: 'status', ...statusOf(this.account, state, true) } : { type: 'engine_disconnected' };
  }

  private tellStanding(): void {
    const standing = JSON.stringify(this.standingEvent());
    if (standing === this.standing) return;
    this.standing = standing;
    this.changedAtMs = Clock.nowMs();
    for (const subscriber of this.subscribers) subscriber.tell(standing);
  }

  /** One read at a time, and one more for whatever was asked meanwhile. A failed one stays owed. */
  private read(depth: 'quick' | 'thorough'): Promise<void> {
    if (this.owed !== 'thorough') this.owed = depth;
    return (this.reading ??= this.readOwed().finally(() => (this.reading = undefined)));
  }

  private async readOwed(): Promise<void> {
    while (this.owed && this.subscribers.size > 0 && this.terminal.isConnected) {
      const depth = this.owed;
      this.owed = undefined;
      if (depth === 'thorough') this.thoroughAtMs = Clock.nowMs();
      try {
        await this.books.read(this.terminal, depth);
      } catch (error) {
        this.owed = 'thorough';
        this.note(error);
        return;
      }
    }
  }

  private async report(): Promise<void> {
    const view = accountView(this.account, await this.terminal.call('report', {}));
    const { connected, trade_allowed, balance, equity, credit, margin, margin_free, server_time } = view;
    const lists = connected ? this.books.lists : undefined;
    this.emit({
      type: 'account',
      connected,
      trade_allowed,
      balance,
      equity,
      credit,
      margin,
      margin_free,
      server_time,
      positions: lists?.positions.length ?? null,
      orders: lists?.orders.length ?? null,
    });
    // A deposit is a deal that changes no position, so the host gives no hint of it.
    const funds = JSON.stringify([balance, credit]);
    if (this.funds !== undefined && funds !== this.funds) this.changed();
    this.funds = funds;
  }

  /** A terminal's trouble shows in the status, and the next second tries again. */
  private note(err: unknown): void {
    if (!(err instanceof TerminalFailure)) this.log.error({ err, account: this.account.id }, 'A stream failed to read');
  }
}
