import { Injectable } from '@nestjs/common';
import { noSuch } from '../../access/endpoint-dispatcher.js';
import { Clock } from '../../clock/clock.js';
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { newDelivery } from '../../execution/deliveries/new-delivery.js';
import { ExecutionService } from '../../execution/execution.service.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { ApiError, invalidField } from '../../platform/errors.js';
import { newId } from '../../platform/ids.js';
import type { Principal } from '../../platform/principal.js';
import { DeliveryWaiter } from '../../trades/delivery-waiter.js';
import { counted } from '../../wording/for-person.js';
import { CopierChanges } from '../copier-changes.js';
import { CopierStore, type CopierWithFollowers } from '../copier-store.js';
import { LeaderRecords } from '../leader/leader-records.js';
import { draftOf, fitReviewed, planAlignment } from './alignment-plan.js';
import type { AlignmentView } from './alignment.dto.js';
import { previewView, reviewedOrder, sentView } from './alignment.view.js';
import { LEADER_AHEAD } from './comparison.view.js';
import { deliveryInWords } from './copy-outcome.js';
import { ReviewStore } from './review-store.js';
import type { Review } from './review.entity.js';
import { StandingReader } from './standing-reader.js';
import { isLeaderAhead } from './standing.js';

const REVIEW_VALID_MS = 300_000;
/** For the dry runs of a preview, and for the outcomes of its orders. */
const WAIT_MS = 5000;
const MAX_ORDERS = 200;
const MAX_LEFT = 50;
/** A worker can store a change of the leader between the reading and the sending, if only of a trailing stop. */
const MAX_TRIES = 3;

const ASK_AGAIN = 'Nothing was sent. Ask for a new preview.';

/** Brings followers into line in two calls: one shows the orders, and the next sends those and no more. */
@Injectable()
export class AlignmentService {
  constructor(
    private readonly standings: StandingReader,
    private readonly reviews: ReviewStore,
    private readonly copiers: CopierStore,
    private readonly changes: CopierChanges,
    private readonly records: LeaderRecords,
    private readonly execution: ExecutionService,
    private readonly waiter: DeliveryWaiter,
    private readonly requests: RequestStore,
  ) {}

  /** Each follower works its orders out in a dry run, behind its own limits. */
  async preview(copier: CopierWithFollowers, only?: readonly string[]): Promise<AlignmentView> {
    const { standing, reading, fixes: all, left } = await this.plan(copier, only);
    if (isLeaderAhead(standing)) throw new ApiError('wrong_status', `${LEADER_AHEAD} Try again in a moment.`);
    const fixes = all.slice(0, MAX_ORDERS);
    const expiresAt = new Date(Clock.nowMs() + REVIEW_VALID_MS);
    const blank: Review = { id: newId('rvw'), copierId: copier.id, orders: [], leftAlone: [], expiresAt, sentAt: null };
    const dryRuns = await this.runDry(blank, draftOf(standing, reading, fixes, blank.id).deliveries);

    const review: Review = { ...blank, orders: [] };
    const refused: Review['leftAlone'] = [];
    for (const [at, planned] of fixes.entries()) {
      const { follower, name, lane } = planned;
      const order = reviewedOrder(planned, dryRuns[at]);
      if (typeof order === 'string')
        refused.push({ account: follower.accountId, name, symbol: lane.symbol, message: order });
      else review.orders.push(order);
    }
    review.leftAlone = [...refused, ...left].slice(0, MAX_LEFT);
    if (review.orders.length > 0) await this.reviews.save(review);

    const [later, unlisted] = [all.length - fixes.length, refused.length + left.length - MAX_LEFT];
    return previewView(review, [
      ...(later > 0 ? [`Left for another preview, or for one of a single follower: ${counted(later, 'order')}.`] : []),
      ...(unlisted > 0 ? [`Not listed: ${unlisted} more of what stays as it is.`] : []),
    ]);
  }

  async send(
    caller: Principal,
    copier: CopierWithFollowers,
    id: string,
    only?: readonly string[],
  ): Promise<AlignmentView> {
    for (let tries = 0, refusal = ''; ; tries++) {
      const review = await this.reviews.find(copier.id, id);
      if (!review?.orders.length)
        throw new ApiError(
          'review_outdated',
          'The copier has no such review, or none any more. Ask for a new preview.',
        );
      if (only && review.orders.some(({ account }) => !only.includes(account)))
        throw invalidField('follower', 'is not the only one in this review. Ask for a preview of it alone');
      if (review.sentAt) return { ...(await this.outcome(review)), replayed: true };
      if (Clock.now() > review.expiresAt)
        throw new ApiError('review_outdated', `The preview has expired. ${ASK_AGAIN}`);

      // Only after another look at the review, since a repeat of this call may have been what changed the followers.
      if (tries === MAX_TRIES) throw new ApiError('review_outdated', `${refusal} ${ASK_AGAIN}`);

      const sent = await this.sendIfItFits(caller, review);
      if (typeof sent !== 'string') return this.outcome(sent);
      refusal = sent;
    }
  }

  /** The review as it was sent, or why it was not. */
  private async sendIfItFits(caller: Principal, review: Review): Promise<Review | string> {
    const copier = await this.copiers.find(review.copierId);
    if (!copier) throw noSuch('copier');
    const accounts = [...new Set(review.orders.map(({ account }) => account))];
    const { standing, reading, fixes } = await this.plan(copier, accounts);
    if (isLeaderAhead(standing)) return LEADER_AHEAD;
    const fitting = fitReviewed(review.orders, fixes);
    if ('misfit' in fitting)
      return `An order for "${fitting.misfit.name}" no longer fits, since the leader, the follower or the copier has changed: ${fitting.misfit.summary}`;

    const draft = draftOf(standing, reading, fitting, review.id);
    const orders = review.orders.map((order, at) => {
      const delivery = draft.deliveries[at];
      return { ...order, delivery: delivery && { id: delivery.id, event: delivery.instructionId } };
    });
    let sent: Review | undefined;
    await this.changes.apply(caller, copier, async (_, manager) => {
      const held = await this.reviews.find(copier.id, review.id, manager);
      if (held?.sentAt !== null || !(await this.records.write(manager, draft))) return undefined;
      sent = { ...review, orders, sentAt: Clock.now() };
      await this.reviews.save(sent, manager);
      return { action: 'copier.align', details: { accounts, orders: orders.length }, deliveries: draft.deliveries };
    });
    return sent ?? 'The leader or the copier keeps changing.';
  }

  private async plan(copier: CopierWithFollowers, only?: readonly string[]) {
    const standing = await this.standings.read(copier, { only, prices: true });
    const { reading } = standing.leader;
    if (reading) return { standing, reading, ...planAlignment(standing, reading) };
    throw new ApiError(
      'account_not_connected',
      "The leader's terminal cannot be read, so nothing can be brought into line with it.",
    );
  }

  /** The deliveries as their dry runs ended, in the same order. */
  private async runDry(review: Review, deliveries: readonly Delivery[]): Promise<(Delivery | undefined)[]> {
    if (deliveries.length === 0) return [];
    // Stored first, so that its dry runs are cleared out with it if this process dies.
    await this.reviews.insert(review);
    await this.execution.submit(
      deliveries.map(({ id, accountId, job }) => ({
        ...newDelivery(accountId, { ...job, dry: true }, id),
        instructionId: review.id,
      })),
    );
    const ended = await this.waiter.outcome(review.id, Clock.nowMs() + WAIT_MS);
    await this.reviews.deleteDryRuns([review.id]);
    return deliveries.map(({ id }) => ended.find((dryRun) => dryRun.id === id));
  }

  private async outcome(review: Review): Promise<AlignmentView> {
    const untilMs = Clock.nowMs() + WAIT_MS;
    const deliveries: Delivery[] = [];
    for (const event of new Set(review.orders.flatMap(({ delivery }) => delivery?.event ?? [])))
      deliveries.push(...(await this.waiter.outcome(event, untilMs)));
    const requests = await this.requests.findByIds(deliveries.flatMap(({ progress }) => progress.requests));
    const outcomes = review.orders.map((order) => {
      const delivery = deliveries.find(({ id }) => id === order.delivery?.id);
      if (!delivery) return { state: null, reason: null, message: null };
      const own = delivery.progress.requests.flatMap((id) => requests.find((request) => request.id === id) ?? []);
      return { state: delivery.state, reason: delivery.reason, message: deliveryInWords(delivery, own) };
    });
    return sentView(review, outcomes);
  }
}
