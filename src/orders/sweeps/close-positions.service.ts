import { Injectable } from '@nestjs/common';
import type { AccountCall } from '../../accounts/account-call.js';
import { SpellingService } from '../../market/spelling.service.js';
import { Answer } from '../../platform/api/answer.js';
import { Database, isDuplicate } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { newId } from '../../platform/ids.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { Order, Position } from '../../trading/records.js';
import { sideOf } from '../../trading/vocabulary.js';
import { fingerprintOf } from '../requests/fingerprint.js';
import { RequestStore } from '../requests/request-store.js';
import { UNRESOLVED } from '../requests/stages.js';
import { RightOfWay } from '../sending/right-of-way.js';
import { encodeTargets, targetsLeft } from './batch-targets.js';
import { CloseBatch } from './close-batch.entity.js';
import type { ClosePositions } from './close-positions.dto.js';
import { describeRemaining, leftNothing, sweepView, type ClosePositionsView } from './sweep.views.js';
import { Sweeper, type Open } from './sweeper.js';

const SWEEP_MS = 10_000;

const keyFingerprint = (key: string) => fingerprintOf('close_batch', { key });

/** Closes many positions in one call. Unlike the kill switch it tries each once, and bars nothing afterwards. */
@Injectable()
export class ClosePositionsService {
  constructor(
    private readonly db: Database,
    private readonly store: RequestStore,
    private readonly sweeper: Sweeper,
    private readonly rightOfWay: RightOfWay,
    private readonly spelling: SpellingService,
  ) {}

  async close(call: AccountCall<ClosePositions>): Promise<Answer<ClosePositionsView>> {
    const { caller: actor, via: source, subject: account, input } = call;
    const { batch, replayed } = await this.openBatch(call);
    const cause = `fg:close:${batch.id}`;

    const swept = await this.sweeper
      .run({
        ...{ account, actor, source, cause, comment: '', deviation: input.deviation ?? 0, retry: 'never' },
        fingerprint: batch.idempotencyKey === null ? undefined : keyFingerprint(batch.idempotencyKey),
        // A finished batch only reports.
        untilMs: batch.finishedAt ? 0 : Date.now() + SWEEP_MS,
        select: async (open) => targetsLeft(batch.targets, open, await this.sweeper.requestsOf(account.id, cause)),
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
      await this.db.repository(CloseBatch).update(batch.id, { finishedAt: new Date() });

    const outcome = done
      ? report.requests.length === 0
        ? "Nothing matched, so nothing was sent. Symbols need the broker's exact spelling."
        : 'Everything that matched is gone.'
      : `${describeRemaining(report)} ${underWay ? 'Repeat the call with the same key to follow it.' : "Each request's message says why."}`;
    const message = replayed ? `This key was first used at ${batch.createdAt.toISOString()}. ${outcome}` : outcome;
    return new Answer(underWay && !done ? 202 : 200, {
      done,
      ...sweepView(report),
      message,
      ...(replayed && { replayed }),
    });
  }

  private async openBatch({ subject: account, input }: AccountCall<ClosePositions>) {
    const { idempotency_key: key, symbol, side, pending_orders } = input;
    const fingerprint = fingerprintOf('close_positions', { symbol, side, pending_orders });
    const known = await this.findBatch(account.id, key, fingerprint);
    if (known) return { batch: known, replayed: true };
    if (key !== undefined && account.hasRecoveredKeys) await this.refuseIfForgotten(account.id, key);

    const open = await this.rightOfWay.read(account, async (terminal): Promise<Open> => {
      const orders = pending_orders ? await terminal.call('orders', {}) : [];
      const positions = await terminal.call('positions', {});
      await this.spelling.refuseNearMiss(terminal, symbol, [...positions, ...orders]);
      return { orders, positions };
    });
    const matches = (item: Position | Order) =>
      (symbol === undefined || item.symbol === symbol) && (side === 'all' || (item.type && sideOf(item.type) === side));
    const targets = encodeTargets({ positions: open.positions.filter(matches), orders: open.orders.filter(matches) });
    const batch: CloseBatch = {
      ...{ id: newId('swp'), accountId: account.id, idempotencyKey: key ?? null, fingerprint },
      ...{ targets, createdAt: new Date(), finishedAt: null },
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

  /** A restore can lose a batch, and with it what was open at the time. Its requests come back from the journal. */
  private async refuseIfForgotten(account: string, key: string): Promise<void> {
    const [first] = await this.store.findRecovered(account, 'fingerprint = ?', [keyFingerprint(key)]);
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
