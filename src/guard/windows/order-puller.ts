import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { PulledOrderStore } from '../../orders/pulled/pulled-order-store.js';
import type { PulledOrder } from '../../orders/pulled/pulled-order.entity.js';
import { attemptOf, isPull, pullKey, pullKeys } from '../../orders/requests/pull-keys.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { stateOf, SUCCEEDED } from '../../orders/requests/stages.js';
import { Intake } from '../../orders/sending/intake.js';
import { LAG_MS } from '../../orders/settlement/order-location.js';
import { backOffMs } from '../../platform/back-off.js';
import { hasElapsed } from '../../platform/elapsed.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { Order } from '../../trading/records.js';
import type { ClosedWindow } from '../closed-window.js';
import { RequestQuota } from '../requests/request-quota.js';
import { GUARD } from '../guard-actor.js';
import { findingOf, type PullFinding } from './pull-evidence.js';
import { isPending } from './put-back-rules.js';
import { openAgainMs, treatmentAt } from './treatment.js';
import { WindowNotices } from './window-notices.js';
import type { WindowReview } from './window-review.js';

/** Some firms limit a day's requests, which a cancel that fails all night must not use up. */
const CANCEL_BACK_OFF = { firstMs: 500, maxMs: 300_000 };
/** A second try has been made by then. One refusal may only mean that the order was filling. */
const TELL_AFTER_ATTEMPTS = 2;
/** Enough for the back-off to reach its longest wait. */
const MAX_ATTEMPTS_READ = 12;
const AWAIT_ANSWER_MS = 500;
const AWAIT_QUOTA_MS = 60_000;
/** An order that is still listed this long after someone cancelled it has outlived that cancel. */
const CANCEL_SHOWS_MS = 60_000;
const HISTORY_MARGIN_MS = 60_000;

/** Takes pending orders off for a closed window. Each is stored before it is cancelled. */
@Injectable()
export class OrderPuller {
  constructor(
    private readonly store: PulledOrderStore,
    private readonly requests: RequestStore,
    private readonly intake: Intake,
    private readonly quota: RequestQuota,
    private readonly notices: WindowNotices,
  ) {}

  /** Returns the milliseconds after which to look again: Infinity if nothing is left to do. */
  async pull(review: WindowReview, listed: readonly Order[]): Promise<number> {
    let pauseMs = Infinity;
    for (const order of listed.filter(isPending)) {
      const windows = await review.windowsOn(order.symbol);
      const { pull: window } = treatmentAt(windows, Clock.nowMs());
      if (!window) continue;
      const pulled = await this.remember(review, order, window, openAgainMs(windows, Clock.nowMs()));
      pauseMs = Math.min(pauseMs, pulled ? await this.cancel(review, pulled, window) : AWAIT_ANSWER_MS);
    }
    return pauseMs;
  }

  /** For an order that is still listed when no window asks for it to be off any more. */
  async letStand(pulled: PulledOrder): Promise<void> {
    const cancels = (await this.cancelsOf(pulled)).filter(isPull);
    if (cancels.every(hasFailed)) await this.store.forget(pulled);
  }

  /** For orders that have left the list: what removed each, and its last terms. */
  async examine(terminal: RemoteTerminal, gone: readonly PulledOrder[]) {
    const findings = new Map<PulledOrder, { finding: PullFinding; past?: Order }>();
    if (gone.length === 0) return findings;
    const sinceMs = Math.min(...gone.map(({ pulledAt }) => pulledAt.getTime())) - HISTORY_MARGIN_MS;
    const recent = await terminal.historySince('historyOrders', sinceMs);
    for (const pulled of gone) {
      const past = recent.find(({ ticket }) => ticket === pulled.ticket) ?? (await bySetupTime(terminal, pulled.terms));
      const finding = findingOf(past, await this.cancelsOf(pulled), (utcMs) => terminal.brokerS(utcMs));
      findings.set(pulled, { finding, past });
    }
    return findings;
  }

  private cancelsOf({ accountId, ticket, pulledAt }: PulledOrder): Promise<StoredRequest[]> {
    return this.requests.cancelsOf(accountId, ticket, new Date(pulledAt.getTime() - LAG_MS));
  }

  private async remember({ account }: WindowReview, order: Order, { rule }: ClosedWindow, backAtMs: number) {
    const known = await this.store.find(account.id, order.ticket);
    const isOutlived = known?.endedAt && !known.newTicket && hasElapsed(known.endedAt, CANCEL_SHOWS_MS);
    if (known && !isOutlived && known.state !== 'restored') return known;
    if (known) await this.store.forget(known);
    await this.store.insert({
      ...{ accountId: account.id, ticket: order.ticket, terms: order, closedBy: rule, epoch: account.killEpoch },
      ...{ state: 'pulling', version: 0, pulledAt: Clock.now(), backAt: new Date(backAtMs), attempt: 0, setbacks: 0 },
      ...{ retryAt: null, newTicket: null, cancelledBy: null, endedAt: null },
    });
    return this.store.find(account.id, order.ticket);
  }

  /** A cancel whose outcome is unknown is followed by another, since a second cancel can do no harm. */
  private async cancel({ account }: WindowReview, pulled: PulledOrder, window: ClosedWindow): Promise<number> {
    const { ticket, terms, pulledAt } = pulled;
    const attempts = await this.requests.lastAttempts(account.id, pullKeys(ticket), MAX_ATTEMPTS_READ);
    const tried = attempts.filter(({ createdAt }) => createdAt >= pulledAt);
    const [last] = tried;
    if (last && (stateOf(last.stage) === 'pending' || SUCCEEDED.includes(last.stage))) return AWAIT_ANSWER_MS;
    const keepsFailing = tried.length >= TELL_AFTER_ATTEMPTS;
    if (last && keepsFailing) await this.notices.notPulled(account, window, terms, last);
    const waitMs = backOffMs(CANCEL_BACK_OFF, tried.length - 1);
    const endedAt = last?.settledAt ?? last?.createdAt;
    if (endedAt && !hasElapsed(endedAt, waitMs)) return endedAt.getTime() + waitMs - Clock.nowMs();
    // The first tries use the requests that are kept for this order. Further ones must leave those of the exits alone.
    if (keepsFailing && (await this.quota.spare(account)) === 0) return AWAIT_QUOTA_MS;

    const key = pullKey(ticket, attempts[0] ? attemptOf(attempts[0]) + 1 : 0);
    const intent = { kind: 'cancel', order: ticket, symbol: terms.symbol } as const;
    await this.intake.submitOwn({ account, actor: GUARD, source: 'guard', key }, { intent });
    return AWAIT_ANSWER_MS;
  }
}

const hasFailed = ({ stage, settledAt }: StoredRequest) => settledAt !== null && !SUCCEEDED.includes(stage);

/** A terminal may file an order in its history under the time at which it was placed. */
async function bySetupTime(terminal: RemoteTerminal, { ticket, time_setup_msc }: Order): Promise<Order | undefined> {
  const atS = Math.floor(time_setup_msc / 1000);
  const found = await terminal.call('historyOrders', { query: { fromS: atS - 1, toS: atS + 1 } });
  return found.find((order) => order.ticket === ticket);
}
