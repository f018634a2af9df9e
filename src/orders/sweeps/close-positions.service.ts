import { Injectable } from '@nestjs/common';
import type { AccountCall } from '../../accounts/account-call.js';
import { Clock } from '../../clock/clock.js';
import { SpellingService } from '../../market/spelling.service.js';
import { Answer } from '../../platform/api/answer.js';
import { Database, isDuplicate } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { newId } from '../../platform/ids.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { isMarketType, sideOf, type OrderType } from '../../trading/vocabulary.js';
import { PulledOrders } from '../pulled/pulled-orders.js';
import { fingerprintOf } from '../requests/fingerprint.js';
import { RequestStore } from '../requests/request-store.js';
import { UNRESOLVED } from '../requests/stages.js';
import { ExitPriority } from '../sending/exit-priority.js';
import { inLists, LAG_MS, type Open } from '../settlement/order-location.js';
import { encodeTargets, targetsLeft, unlistedAmong } from './batch-targets.js';
import { CloseBatch } from './close-batch.entity.js';
import type { ClosePositions } from './close-positions.dto.js';
import { describeBatch, leftNothing, sweepView, type ClosePositionsView } from './sweep.views.js';
import { Sweeper } from './sweeper.js';
import { locateSoon, unlistedOrders } from './unlisted-orders.js';

/** Long enough for a close that follows an unclear one on a netting account. */
const SWEEP_MS = 12_000;

const keyFingerprint = (key: string) => fingerprintOf('close_batch', { key });

/** Closes many positions in one call. Unlike the kill switch it tries each once, and new orders stay allowed. */
@Injectable()
export class ClosePositionsService {
  constructor(
    private readonly db: Database,
    private readonly store: RequestStore,
    private readonly sweeper: Sweeper,
    private readonly exitPriority: ExitPriority,
    private readonly spelling: SpellingService,
    private readonly pulled: PulledOrders,
  ) {}

  async close(call: AccountCall<ClosePositions>): Promise<Answer<ClosePositionsView>> {
    const { caller: actor, via: source, subject: account, input } = call;
    const { batch, replayed } = await this.openBatch(call);
    const cause = `fg:close:${batch.id}`;
    const calledAt = Clock.now();
    let matching: Open | undefined;

    const swept = await this.sweeper
      .run({
        account,
        actor,
        source,
        cause,
        comment: '',
        deviation: input.deviation ?? 0,
        retry: 'never',
        fingerprint: batch.idempotencyKey === null ? undefined : keyFingerprint(batch.idempotencyKey),
        // A retry of a finished batch sends nothing, and only reports.
        untilMs: batch.finishedAt ? 0 : Clock.nowMs() + SWEEP_MS,
        select: (open, terminal) => {
          matching = matchingIn(open, input);
          return this.shareOf(batch, cause, open, terminal);
        },
      })
      .catch((error: unknown) => {
        if (replayed && error instanceof TerminalFailure)
          return { requests: [], remaining: null, unanswered: [], cutShort: true };
        throw error;
      });

    const all = [...swept.requests, ...(await this.sweeper.requestsOf(account.id, cause))];
    const report = { ...swept, requests: [...new Map(all.map((request) => [request.id, request])).values()] };
    const done = leftNothing(report);
    const underWay =
      !batch.finishedAt && (report.cutShort || report.requests.some(({ stage }) => UNRESOLVED.includes(stage)));
    if (!underWay && !batch.finishedAt)
      await this.db.repository(CloseBatch).update(batch.id, { finishedAt: Clock.now() });

    const remaining = report.remaining && matching ? { ...matching, unlisted: report.remaining.unlisted } : null;
    const isReportOnly = replayed && report.requests.every(({ createdAt }) => createdAt < calledAt);
    const message = describeBatch(
      { ...report, remaining },
      { done, underWay, isReportOnly, firstUsed: replayed && batch.createdAt },
    );
    return new Answer(underWay && !done ? 202 : 200, {
      done,
      ...sweepView({ ...report, remaining }),
      message,
      ...(replayed && { replayed }),
    });
  }

  private async shareOf({ accountId, targets }: CloseBatch, cause: string, open: Open, terminal: RemoteTerminal) {
    const unlisted = await this.store.findByIds(unlistedAmong(targets));
    const places = await locateSoon(terminal, unlisted, open);
    const late = unlisted.map((request) => ({ request, state: 'unseen' as const, ...places.get(request.id) }));
    return targetsLeft(targets, open, await this.sweeper.requestsOf(accountId, cause), late);
  }

  private async openBatch({ subject: account, input }: AccountCall<ClosePositions>) {
    const { idempotency_key: key, symbol, side, pending_orders } = input;
    const fingerprint = fingerprintOf('close_positions', { symbol, side, pending_orders });
    const known = await this.findBatch(account.id, key, fingerprint);
    if (known) return { batch: known, replayed: true };
    if (key !== undefined && account.hasRecoveredKeys) await this.refuseIfForgotten(account.id, key);

    // Accepted orders are read first, so that one which fills meanwhile is in at least one of the two results.
    const accepted = await this.store.inStages(account.id, ['accepted']);
    const done = await this.store.recentlyDone(account.id, LAG_MS);
    const targets = await this.exitPriority.read(account, async (terminal) => {
      const orders = pending_orders ? await this.pulled.pendingOn(terminal) : [];
      const open = { orders, positions: await terminal.call('positions', {}) };
      await this.spelling.refuseNearMiss(terminal, symbol, [...open.positions, ...orders, ...done]);
      const concerned = done.filter(({ intent }) => intent.kind !== 'place' || matches(intent, input));
      const filling = accepted.filter(
        (request) =>
          request.intent.kind === 'place' &&
          matches(request.intent, input) &&
          !done.some(({ id }) => id === request.id) &&
          !inLists(request, open)?.position,
      );
      return encodeTargets(matchingIn(open, input), [...filling, ...(await unlistedOrders(terminal, concerned, open))]);
    });
    const batch: CloseBatch = {
      id: newId('swp'),
      accountId: account.id,
      idempotencyKey: key ?? null,
      fingerprint,
      targets,
      createdAt: Clock.now(),
      finishedAt: null,
    };
    try {
      await this.db.repository(CloseBatch).insert(batch);
      return { batch, replayed: false };
    } catch (error) {
      const first = isDuplicate(error) && (await this.findBatch(account.id, key, fingerprint));
      if (first) return { batch: first, replayed: true };
      throw error;
    }
  }

  /**
   * A restore can lose a batch while its requests come back from the journal. Its targets are then unknown, so its key
   * is refused.
   */
  private async refuseIfForgotten(account: string, key: string): Promise<void> {
    const [first] = await this.store.recovered(account, { fingerprint: keyFingerprint(key) });
    if (!first) return;
    throw new ApiError(
      'key_reused',
      `This idempotency key was used before the database was restored: see request ${first.id} and those after it. ` +
        'Nothing was sent. To close what is open now, use a new key.',
    );
  }

  private async findBatch(accountId: string, key: string | undefined, fingerprint: string): Promise<CloseBatch | null> {
    const batch =
      key === undefined ? null : await this.db.repository(CloseBatch).findOneBy({ accountId, idempotencyKey: key });
    if (!batch || batch.fingerprint === fingerprint) return batch;
    throw new ApiError(
      'key_reused',
      'This idempotency key was used to close other positions. Nothing was sent. Use a new key.',
    );
  }
}

function matches({ symbol, type }: { symbol: string; type: OrderType | null }, filter: ClosePositions): boolean {
  const isOfSide = filter.side === 'all' || (type !== null && sideOf(type) === filter.side);
  return (filter.symbol ?? symbol) === symbol && isOfSide && (filter.pending_orders || isMarketType(type));
}

function matchingIn({ positions, orders }: Open, filter: ClosePositions): Open {
  return {
    positions: positions.filter((position) => matches(position, filter)),
    orders: orders.filter((order) => filter.pending_orders && matches(order, filter)),
  };
}
