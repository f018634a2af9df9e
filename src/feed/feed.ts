import { Inject, Injectable } from '@nestjs/common';
import { Log } from '../platform/log.js';
import type { EquityReading } from '../protocol/feed.js';
import { Terminals } from '../terminal/terminals.js';
import { AccountFollower, type FeedListener } from './account-follower.js';

/** What the hosts push to this process. It keeps one follower for each account that someone listens to. */
@Injectable()
export class Feed {
  private readonly followers = new Map<string, AccountFollower>();

  constructor(
    private readonly terminals: Terminals,
    @Inject(Log) private readonly log: Log,
  ) {
    terminals.listen((event, session) => {
      if (event.method === 'change') this.tell(event.params.account, (each) => each.apply(event.params, session));
    });
    terminals.onChange((account) =>
      this.tell(account, (follower) => {
        void follower.subscribe();
        for (const listener of follower.listeners) listener.onState();
      }),
    );
  }

  /** Adds the listener, or takes note of its new `parts`. */
  follow(account: string, listener: FeedListener): AccountFollower {
    const follower = this.followers.get(account) ?? new AccountFollower(account, () => this.terminals.find(account));
    this.followers.set(account, follower);
    follower.listeners.add(listener);
    void follower.subscribe();
    return follower;
  }

  unfollow(account: string, listener: FeedListener): void {
    const follower = this.followers.get(account);
    if (!follower?.listeners.delete(listener)) return;
    void follower.subscribe();
    if (follower.listeners.size === 0) this.followers.delete(account);
  }

  /** Hears the balance and equity of all connected accounts once a minute, whether or not they are followed. */
  onEquity(listener: (readings: EquityReading[]) => void): void {
    this.terminals.listen((event) => {
      if (event.method === 'equity') listener(event.params.readings);
    });
  }

  /** Hears that an account's positions, orders or deals have changed, whether or not it is followed. */
  onTraded(listener: (account: string) => void): void {
    this.terminals.listen((event) => {
      if (event.method === 'traded') listener(event.params.account);
    });
  }

  /** It runs in the handler of the host's socket, where an exception would end the process. */
  private tell(account: string, news: (follower: AccountFollower) => void): void {
    const follower = this.followers.get(account);
    try {
      if (follower) news(follower);
    } catch (err) {
      this.log.error({ err, account }, 'A change of an account could not be passed on');
    }
  }
}
