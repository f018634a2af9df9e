import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Events } from '../../platform/events.js';
import { Overload } from '../../platform/overload/overload.js';
import { REQUEST_MOVED, RequestStore } from './request-store.js';
import type { StoredRequest } from './request.entity.js';

/** Events can be lost, so MySQL is asked too. */
const POLL_MS = 250;

type Waker = (moved?: StoredRequest) => void;

const isOnItsWay = ({ stage }: StoredRequest) => stage === 'queued' || stage === 'sending';

@Injectable()
export class RequestWaiter {
  private readonly waiting = new Map<string, Set<Waker>>();

  constructor(
    private readonly store: RequestStore,
    private readonly overload: Overload,
    events: Events,
  ) {
    store.onMovedHere((request) => this.waiting.get(request.id)?.forEach((wake) => wake(request)));
    events.on(REQUEST_MOVED, ({ id }) => this.waiting.get(id)?.forEach((wake) => wake()));
  }

  /** The request once it is no longer on its way, or as it stands at `untilMs`. Never rejects. */
  outcome(request: StoredRequest, untilMs: number): Promise<StoredRequest> {
    return this.follow(request, untilMs, isOnItsWay);
  }

  /** As `outcome`, but it also waits until a stop that could not go with the order has been set. */
  answer(request: StoredRequest, untilMs: number): Promise<StoredRequest> {
    return this.follow(
      request,
      untilMs,
      (latest) => isOnItsWay(latest) || (latest.repairing && latest.sent?.action === 'deal'),
    );
  }

  private async follow(request: StoredRequest, untilMs: number, goesOn: typeof isOnItsWay): Promise<StoredRequest> {
    let latest = request;
    while (goesOn(latest) && Clock.nowMs() < untilMs) {
      const moved = await this.nextMove(request.id, Math.min(POLL_MS, untilMs - Clock.nowMs()));
      // A failed read is not an error: the request is stored, and "pending" stays a true answer.
      latest = moved ?? (await this.store.find(request.accountId, request.id).catch(() => undefined)) ?? latest;
    }
    return latest;
  }

  private nextMove(id: string, timeoutMs: number): Promise<StoredRequest | undefined> {
    return new Promise((resolve) => {
      const wakers = this.waiting.get(id) ?? new Set();
      const wake: Waker = (moved) => {
        timer.cancel();
        wakers.delete(wake);
        if (wakers.size === 0) this.waiting.delete(id);
        this.overload.note('awaitedRequests', this.waiting.size);
        resolve(moved);
      };
      const timer = Clock.after(timeoutMs, wake);
      this.waiting.set(id, wakers.add(wake));
      this.overload.note('awaitedRequests', this.waiting.size);
    });
  }
}
