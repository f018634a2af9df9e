import { Inject, Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { DELIVERY_FINISHED } from '../execution/deliveries/delivery-events.js';
import { ALERT_STORED } from '../hooks/log/alert-events.js';
import { KILL_SWITCH_SET } from '../kill-switch/kill-switch.service.js';
import { REQUEST_MOVED, RequestStore } from '../orders/requests/request-store.js';
import { requestView } from '../orders/requests/request.views.js';
import { EVENTS_LOST, Events } from '../platform/events.js';
import { Log } from '../platform/log.js';
import { Terminals } from '../terminal/terminals.js';
import { AccountFeed } from './account-feed.js';
import type { Subscriber } from './subscriber.js';

/** The feeds of this process, and what reaches them: hints from the hosts, and events from every gateway. */
@Injectable()
export class Feeds {
  private readonly feeds = new Map<string, AccountFeed>();

  constructor(
    private readonly terminals: Terminals,
    private readonly requests: RequestStore,
    @Inject(Log) private readonly log: Log,
    events: Events,
  ) {
    const emit = (account: string, event: object) => this.feeds.get(account)?.emit(event);
    terminals.onChange((account) => this.feeds.get(account)?.changed());
    events.on(REQUEST_MOVED, ({ id, account }) => void this.tellRequest(account, id));
    events.on(KILL_SWITCH_SET, ({ account, kill_switch }) => emit(account, { type: 'kill_switch', ...kill_switch }));
    events.on(ALERT_STORED, ({ accounts, alert }) => accounts.forEach((id) => emit(id, { type: 'alert', alert })));
    events.on(DELIVERY_FINISHED, ({ account, delivery }) => emit(account, { type: 'delivery', delivery }));
    events.on(EVENTS_LOST, () => this.feeds.forEach(missOne));
  }

  all(): AccountFeed[] {
    return [...this.feeds.values()];
  }

  join(account: Account, subscriber: Subscriber): AccountFeed {
    const feed = this.feeds.get(account.id) ?? new AccountFeed(account, this.terminals, this.log);
    this.feeds.set(account.id, feed);
    void feed.join(subscriber);
    return feed;
  }

  leave(feed: AccountFeed, subscriber: Subscriber): void {
    feed.subscribers.delete(subscriber);
    if (feed.subscribers.size === 0) this.feeds.delete(feed.account.id);
  }

  private async tellRequest(account: string, id: string): Promise<void> {
    const feed = this.feeds.get(account);
    if (!feed) return;
    try {
      const request = await this.requests.find(account, id);
      if (request?.settledAt) feed.emit({ type: 'request', ...requestView(request) });
    } catch {
      missOne(feed);
    }
  }
}

function missOne({ subscribers }: AccountFeed): void {
  for (const subscriber of subscribers) subscriber.miss();
}
