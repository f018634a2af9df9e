import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { noticeAbout } from '../../orders/requests/request-notices.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { Notices } from '../../platform/notices.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { plainName } from '../../trading/vocabulary.js';
import { setbackOf, withoutCallToRetry } from '../steps/setback.js';

/** Most failed reads are over sooner than this, and are nothing to wake anyone for. */
const TELL_AFTER_MS = 10_000;
const TELL_EVERY_MS = 6 * 3_600_000;
const MAX_ACCOUNTS = 100_000;

/** Tells the owner when exit plans cannot be run on an account whose terminal is connected. */
@Injectable()
export class ExitPlanNotices {
  /** By account: since when its reviews have been failing. One that is no longer reviewed is forgotten. */
  private readonly failing = new BoundedCache<string, number>({ max: MAX_ACCOUNTS, ttl: 60_000 });

  constructor(private readonly notices: Notices) {}

  /** `failure` is undefined after a review that worked. */
  noteReview({ id, workspaceId }: Account, failure: unknown): void {
    const sinceMs = this.failing.get(id) ?? Clock.monotonicMs();
    this.failing.delete(id);
    if (failure === undefined) return;
    const isDue = Clock.monotonicMs() - sinceMs >= TELL_AFTER_MS;
    this.failing.set(id, isDue ? Clock.monotonicMs() : sinceMs);
    if (!isDue) return;
    const cause =
      failure instanceof TerminalFailure
        ? withoutCallToRetry(failure.message)
        : "It met an error of its own, which is in the gateway's log.";
    this.notices.tellSoon({
      workspaceId,
      accountId: id,
      kind: 'stops_not_set',
      subject: `${id}:${Math.floor(Clock.nowMs() / TELL_EVERY_MS)}`,
      message: `Fillgate cannot run all trailing stops, break-evens, ladders and closing times on this account, and keeps trying. The levels at the broker stand. ${cause}`,
      facts: { reason: 'managed_stop_failing' },
    });
  }

  /** Once in a trading day. */
  tellOfHeldStops({ id, workspaceId, limits }: Account, dayEndMs: number): Promise<void> {
    return this.notices.tell({
      workspaceId,
      accountId: id,
      kind: 'stops_not_set',
      subject: `${id}:requests:${dayEndMs}`,
      message: `Trailing stops on this account are held back, to keep within its ${limits?.max_requests_per_day ?? 0} requests a day. They move less often, and no stop is moved once exits need all that is left. The stops at the broker stand, and exits still go. Trailing is back in full with the next trading day.`,
      facts: { reason: 'trailing_held' },
    });
  }

  tellOfLateExit(last: StoredRequest): Promise<void> {
    const { intent, symbol } = last;
    const what = intent.kind === 'cancel' ? 'cancel a pending order' : 'close a position';
    const message = `Fillgate could not ${what} on ${plainName(symbol)} at its closing time, and keeps trying. ${setbackOf(last).message}`;
    return this.notices.tell(noticeAbout(last, 'exit_held_up', message, 'closing_time'));
  }

  tellOfRefusals(last: StoredRequest): Promise<void> {
    const { intent, symbol } = last;
    const what = intent.kind === 'levels' ? 'move the stop loss' : "close a ladder's part";
    const message = `Fillgate could not ${what} of a position on ${plainName(symbol)}, and keeps trying at longer intervals. ${setbackOf(last).message}`;
    const variant = 'identifier' in intent ? `${intent.kind} ${intent.identifier}` : undefined;
    return this.notices.tell({ ...noticeAbout(last, 'stops_not_set', message, 'managed_stop_failing'), variant });
  }
}
