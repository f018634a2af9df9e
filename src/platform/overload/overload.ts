/**
 * The gateway's one defence against overload, with all of its thresholds.
 *
 * A process is overloaded while too many trades are under way in it. It then leaves each account room for only a few
 * waiting requests, so that busy or stuck accounts cannot shut out the rest. Exits are never counted or refused.
 * `Intake` applies that to an account's stored requests, and the middleware to REST orders before it reads them.
 */
import { Injectable } from '@nestjs/common';
import { ApiError } from '../errors.js';

/** With this many trades under way every call is slow, and further connections are hardly accepted. */
export const OVERLOADED_AT = 250;

export const LIMITS = {
  normal: { waitingPerAccount: 1000, holdMs: 100 },
  // The event loop stays slow until the trades under way have ended, so calls are held for longer.
  overloaded: { waitingPerAccount: 3, holdMs: 1000 },
};

@Injectable()
export class Overload {
  /** An order over REST is first an open call and then an awaited request too, so the two are not added up. */
  private readonly underWay = { openOrders: 0, awaitedRequests: 0 };

  note(what: keyof Overload['underWay'], count: number): void {
    this.underWay[what] = count;
  }

  get isOverloaded(): boolean {
    return Math.max(this.underWay.openOrders, this.underWay.awaitedRequests) >= OVERLOADED_AT;
  }

  get limits(): (typeof LIMITS)['normal'] {
    return this.isOverloaded ? LIMITS.overloaded : LIMITS.normal;
  }

  /** For a request that is no exit, on an account that has these `unresolved` ones. */
  refuseWhenFull(unresolved: readonly { stage: string; exposure: string }[]): ApiError | undefined {
    const waiting = unresolved.filter(({ stage, exposure }) => stage === 'queued' && exposure !== 'exit').length;
    if (waiting < this.limits.waitingPerAccount) return undefined;
    const message = `${waiting} requests are waiting on this account. Nothing was stored; slow down.`;
    return new ApiError('engine_busy', message, { retryAfterS: 1 });
  }
}
