import { isDeepStrictEqual } from 'node:util';
import { mergeParts, type AccountChange, type AccountFigures, type FeedParts } from '../protocol/feed.js';
import type { HostSession } from '../terminal/host-session.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { AccountInfo, Order, Position, SymbolSpec, Tick } from '../trading/records.js';
import type { LiveAccount } from './consumer.js';

export interface FeedListener {
  /** After changing them, call `follow` again. */
  readonly parts: FeedParts;
  /** The change has been applied to the follower by then. */
  onChange(change: AccountChange): void;
  /** The terminal's state has changed, or the link to its host has come or gone. */
  onState(): void;
}

/** One account as its host pushes it to this process, for any number of listeners. */
export class AccountFollower implements LiveAccount {
  readonly listeners = new Set<FeedListener>();
  readonly quotes = new Map<string, { tick: Tick; spec: SymbolSpec }>();
  figures: AccountFigures | undefined;
  positions: Position[] | undefined;
  orders: Order[] | undefined;

  private session: HostSession | undefined;
  private parts: FeedParts | undefined;
  private asked: Promise<unknown> = Promise.resolve();

  constructor(
    readonly id: string,
    readonly terminal: () => RemoteTerminal,
  ) {}

  get info(): AccountInfo | undefined {
    return this.figures?.info ?? undefined;
  }

  /** Asks the account's present host for what the listeners want. Resolves once that has been pushed, or cannot be. */
  async subscribe(): Promise<void> {
    const session = this.listeners.size > 0 ? this.terminal().session : undefined;
    const parts = mergeParts([...this.listeners].map((listener) => listener.parts));
    if (session !== this.session) {
      this.session?.call('unfollow', { account: this.id }).catch(ignore);
      this.forgetAllBut(mergeParts([]));
    }
    if (session !== this.session || !isDeepStrictEqual(parts, this.parts)) {
      [this.session, this.parts] = [session, parts];
      this.forgetAllBut(parts);
      if (session) this.asked = session.call('follow', { account: this.id, ...parts }).catch(ignore);
    }
    await this.asked;
  }

  apply(change: AccountChange, from: HostSession): void {
    // The host that an account has left may still have a change on the way.
    if (from !== this.session) return;
    if (change.figures) this.figures = change.figures;
    if (change.lists) ({ positions: this.positions, orders: this.orders } = change.lists);
    for (const { symbol, tick, spec = this.quotes.get(symbol)?.spec } of change.quotes ?? []) {
      if (spec) this.quotes.set(symbol, { tick, spec });
    }
    for (const symbol of change.unpriced ?? []) this.quotes.delete(symbol);
    for (const listener of this.listeners) listener.onChange(change);
  }

  private forgetAllBut({ figures, lists, symbols }: FeedParts): void {
    if (!figures) this.figures = undefined;
    if (!lists) this.positions = this.orders = undefined;
    for (const symbol of this.quotes.keys()) if (!symbols.includes(symbol)) this.quotes.delete(symbol);
  }
}

/** A call that timed out has still reached the host, and a lost link leads to a new session, which is asked afresh. */
function ignore(): void {}
