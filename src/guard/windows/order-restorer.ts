import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { PulledOrderStore } from '../../orders/pulled/pulled-order-store.js';
import type { PulledOrder } from '../../orders/pulled/pulled-order.entity.js';
import { putBackKey } from '../../orders/requests/pull-keys.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { Config } from '../../platform/config.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { Order } from '../../trading/records.js';
import { actedOnFromMs } from '../closed-window.js';
import { OrderPuller } from './order-puller.js';
import type { PullFinding } from './pull-evidence.js';
import { dueAtMs, hasExpired, isPassed, isPending, nextAttempt, passingCause } from './put-back-rules.js';
import { PutBackSender } from './put-back-sender.js';
import { Replacements } from './replacements.js';
import { cancelsForGood, treatmentAt } from './treatment.js';
import { WindowNotices, type Cause } from './window-notices.js';
import type { WindowReview } from './window-review.js';

const DAY_MS = 86_400_000;
const SOON_MS = 500;
/** For what has been awaited for longer than `EAGER_FOR_MS`. */
const PATIENT_MS = 10_000;
const EAGER_FOR_MS = 30_000;
/** Nothing more to do for this order. */
const DONE = Infinity;

const pauseSince = (since: Date) => (hasElapsed(since, EAGER_FOR_MS) ? PATIENT_MS : SOON_MS);

/**
 * Takes each pulled order one step towards being back. Every step is a compare-and-set or a request under a fixed key, so
 * it can be repeated after a crash or by a second worker. The methods return the milliseconds until the next look.
 */
@Injectable()
export class OrderRestorer {
  constructor(
    private readonly store: PulledOrderStore,
    private readonly requests: RequestStore,
    private readonly puller: OrderPuller,
    private readonly sender: PutBackSender,
    private readonly replacements: Replacements,
    private readonly notices: WindowNotices,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** `listed` was read after `unended`. */
  async follow(review: WindowReview, unended: readonly PulledOrder[], listed: readonly Order[]): Promise<number> {
    const atBroker = new Set(listed.map(({ ticket }) => ticket));
    const gone = unended.filter(({ state, ticket }) => state === 'pulling' && !atBroker.has(ticket));
    const findings = await this.puller.examine(review.terminal, gone).catch(unlessTerminalFailed);
    const pausesMs = [DONE];
    for (const pulled of unended) {
      if (pulled.state === 'restored') pausesMs.push(await this.afterRestore(review, pulled, atBroker));
      else if (pulled.state !== 'pulling') pausesMs.push(await this.whileOff(review, pulled));
      else if (atBroker.has(pulled.ticket)) pausesMs.push(await this.whileListed(review, pulled));
      else pausesMs.push(await this.onceGone(review, pulled, findings?.get(pulled)));
    }
    return Math.min(...pausesMs);
  }

  /** Until then an order that is back still answers to its old ticket. */
  @Recurring({ name: 'Deleting the records of pulled orders', everyMs: 3_600_000, oncePerCluster: true })
  purge(): Promise<void> {
    return this.store.deleteEndedBefore(new Date(Clock.nowMs() - this.config.RETENTION_DAYS * DAY_MS));
  }

  private async afterRestore(review: WindowReview, pulled: PulledOrder, atBroker: ReadonlySet<string>) {
    if (!atBroker.has(pulled.ticket)) return this.giveUp(review, pulled, 'restored');
    await this.store.forget(pulled);
    return SOON_MS;
  }

  private async whileListed(review: WindowReview, pulled: PulledOrder): Promise<number> {
    const windows = await review.windowsOn(pulled.terms.symbol);
    if (treatmentAt(windows, Clock.nowMs()).pull) return DONE;
    await this.puller.letStand(pulled);
    return pauseSince(pulled.pulledAt);
  }

  private async onceGone(
    review: WindowReview,
    pulled: PulledOrder,
    { finding, past }: { finding: PullFinding; past?: Order } = { finding: 'not_yet' },
  ): Promise<number> {
    if (finding === 'gone') return this.end(pulled);
    if (finding === 'pulled' && past) {
      // A broker may write its own comment on an order that has ended.
      await this.store.change(pulled, { state: 'off', terms: { ...past, comment: pulled.terms.comment } });
      return SOON_MS;
    }
    const isLate = dueAtMs(pulled, await review.windowsOn(pulled.terms.symbol), Clock.nowMs()) === undefined;
    return finding === 'unproven' || isLate ? this.giveUp(review, pulled, 'unproven') : pauseSince(pulled.pulledAt);
  }

  private async whileOff(review: WindowReview, pulled: PulledOrder): Promise<number> {
    const { account, terminal } = review;
    const request = await this.requests.findByKey(account.id, putBackKey(pulled));
    if (request) return this.afterRequest(review, pulled, request);

    const windows = await review.windowsOn(pulled.terms.symbol);
    const nowMs = Clock.nowMs();
    // The kill switch and the weekend cancel it themselves, unless Fillgate or the terminal was away throughout.
    const isCancelled = windows.some(
      (window) => cancelsForGood(window) && actedOnFromMs(window) <= nowMs && window.toMs > pulled.pulledAt.getTime(),
    );
    if (treatmentAt(windows, nowMs).cancel) return PATIENT_MS;
    if (account.killSince || account.killEpoch !== pulled.epoch) return this.end(pulled);
    if (hasExpired(pulled.terms, terminal.brokerS(nowMs))) return this.giveUp(review, pulled, 'expired');
    const dueMs = dueAtMs(pulled, windows, nowMs);
    if (dueMs === undefined || isCancelled) return this.giveUp(review, pulled, 'late');
    if (dueMs <= nowMs) return this.putBack(review, pulled);
    if (dueMs !== pulled.backAt.getTime()) await this.store.change(pulled, { backAt: new Date(dueMs) });
    return dueMs - nowMs;
  }

  private async putBack(review: WindowReview, pulled: PulledOrder): Promise<number> {
    const { terms } = pulled;
    if (!isPending(terms)) return this.giveUp(review, pulled, 'passed');
    const isReplaced = await this.replacements.existFor(review.terminal, pulled).catch(unlessTerminalFailed);
    if (isReplaced === undefined) return this.retry(review, pulled, 'setback', 'unread');
    if (isReplaced) return this.giveUp(review, pulled, 'replaced');
    const tick = await review.terminal.call('tick', { symbol: terms.symbol }).catch(unlessTerminalFailed);
    if (!tick) return this.retry(review, pulled, 'setback', 'no_price');
    if (isPassed(terms, tick)) return this.giveUp(review, pulled, 'passed');
    const sent = await this.sender.send(review.account, terms, putBackKey(pulled));
    return sent === 'revoked' ? this.giveUp(review, pulled, sent) : SOON_MS;
  }

  private async afterRequest(review: WindowReview, pulled: PulledOrder, request: StoredRequest): Promise<number> {
    const { stage, settledAt, orderTicket, result } = request;
    if (!settledAt) return pauseSince(request.createdAt);
    if (SUCCEEDED.includes(stage)) {
      await this.store.change(pulled, { state: 'back', newTicket: orderTicket });
      return SOON_MS;
    }
    const refusal = result?.kind === 'refusal' ? result.reason : undefined;
    // Someone has cancelled it, or has engaged the kill switch.
    if (refusal === 'no_such_order' || refusal === 'kill_switch_engaged') return this.end(pulled);
    const cause = passingCause(request);
    return cause ? this.retry(review, pulled, cause, request) : this.giveUp(review, pulled, request);
  }

  private async retry(
    review: WindowReview,
    pulled: PulledOrder,
    cause: 'market_closed' | 'setback',
    why: Cause | StoredRequest,
  ): Promise<number> {
    // From the failure and not from now, or an attempt that ended before a long outage would make the next seem in time.
    const failedAtMs = (typeof why === 'string' ? undefined : why.settledAt?.getTime()) ?? Clock.nowMs();
    const next = nextAttempt(pulled, cause, failedAtMs);
    if (!next) return this.giveUp(review, pulled, why);
    await this.store.change(pulled, next);
    return SOON_MS;
  }

  /** The owner is told first, so that a crash in between loses no order in silence. */
  private async giveUp(review: WindowReview, pulled: PulledOrder, why: Cause | StoredRequest): Promise<number> {
    await this.notices.notPutBack(review.account, pulled, why);
    return this.end(pulled);
  }

  private async end(pulled: PulledOrder): Promise<number> {
    return (await this.store.change(pulled, { state: 'ended' })) ? DONE : SOON_MS;
  }
}
