import { Injectable } from '@nestjs/common';
import type { WebSocket } from 'ws';
import type { Account } from '../accounts/account.entity.js';
import { DELIVERY_FINISHED } from '../execution/deliveries/delivery-events.js';
import { Feed } from '../feed/feed.js';
import { ALERT_STORED } from '../hooks/log/alert-events.js';
import { KILL_SWITCH_SET } from '../kill-switch/kill-switch.service.js';
import { REQUEST_MOVED, RequestStore } from '../orders/requests/request-store.js';
import { requestView } from '../orders/requests/request.views.js';
import { EVENTS_LOST, Events } from '../platform/events.js';
import { Terminals } from '../terminal/terminals.js';
import { AccountStream } from './account-stream.js';
import { Subscriber } from './subscriber.js';

/** The accounts that have sockets in this process, and the events from every gateway that concern them. */
@Injectable()
export class AccountStreams {
  private readonly streams = new Map<string, AccountStream>();

  constructor(
    private readonly terminals: Terminals,
    private readonly requests: RequestStore,
    private readonly feed: Feed,
    events: Events,
  ) {
    const emit = (account: string, event: object) => this.streams.get(account)?.emit(event);
    events.on(REQUEST_MOVED, ({ id, account }) => void this.tellRequest(account, id));
    events.on(KILL_SWITCH_SET, ({ account, kill_switch }) => emit(account, { type: 'kill_switch', ...kill_switch }));
    events.on(ALERT_STORED, ({ accounts, alert }) => accounts.forEach((id) => emit(id, { type: 'alert', alert })));
    events.on(DELIVERY_FINISHED, ({ account, delivery: { id, owner, instructionId, ...outcome } }) => {
      if (owner.kind !== 'hook') return;
      emit(account, { type: 'delivery', delivery: { id, hook: owner.id, alert: instructionId, ...outcome } });
    });
    events.on(EVENTS_LOST, () => this.streams.forEach(missOne));
  }

  all(): AccountStream[] {
    return [...this.streams.values()];
  }

  join(account: Account, socket: WebSocket): { stream: AccountStream; subscriber: Subscriber } {
    const stream = this.streams.get(account.id) ?? new AccountStream(account, this.feed, this.terminals);
    const subscriber = new Subscriber(socket, () => stream.symbolsChanged());
    this.streams.set(account.id, stream);
    void stream.join(subscriber);
    socket.once('close', () => {
      stream.leave(subscriber);
      if (stream.subscribers.size === 0) this.streams.delete(account.id);
    });
    return { stream, subscriber };
  }

  private async tellRequest(account: string, id: string): Promise<void> {
    const stream = this.streams.get(account);
    if (!stream) return;
    try {
      const request = await this.requests.find(account, id);
      if (request?.settledAt) stream.emit({ type: 'request', ...requestView(request) });
    } catch {
      missOne(stream);
    }
  }
}

function missOne({ subscribers }: AccountStream): void {
  for (const subscriber of subscribers) subscriber.miss();
}
