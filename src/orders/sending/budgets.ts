import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { EntityManager } from 'typeorm';
import { Account } from '../../accounts/account.entity.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor, Budget } from '../../platform/principal.js';
import { describeBreach, type Breach } from '../../trading/limits.js';
import { RequestStore } from '../requests/request-store.js';
import { StoredRequest } from '../requests/request.entity.js';

const DAY_MS = 86_400_000;
const MAX_AWAITING = 20;
const MAX_IN_LINE = 500;

export function limitExceeded(breach: Breach): ApiError {
  return new ApiError('limit_exceeded', `Nothing was stored or sent. ${describeBreach(breach)}`, { fields: breach });
}

export function overLots({ max_lots_per_order: limit }: Budget, value: number): Breach | undefined {
  return limit !== undefined && value > limit ? { rule: 'budget.max_lots_per_order', limit, value } : undefined;
}

/** A credential's own bounds. They span accounts, so they are kept where its requests come in. */
@Injectable()
export class Budgets {
  /** One of a credential's requests at a time waits for its lock, so that a flood cannot take the pool from exits. */
  private readonly lines = new LRUCache<string, ReturnType<typeof pLimit>>({ max: 10_000 });

  constructor(
    private readonly db: Database,
    private readonly store: RequestStore,
  ) {}

  entriesToday({ id }: Actor, { workspaceId }: Pick<Account, 'workspaceId'>, manager?: EntityManager): Promise<number> {
    const midnight = new Date(Date.now() - (Date.now() % DAY_MS));
    return this.store.countEntries('actor_id = ? AND workspace_id = ?', [id, workspaceId], midnight, manager);
  }

  async overEntries(
    { max_entries_per_day: limit }: Budget,
    actor: Actor,
    place: Pick<Account, 'workspaceId'>,
    manager?: EntityManager,
  ): Promise<Breach | undefined> {
    const value = limit === undefined ? 0 : (await this.entriesToday(actor, place, manager)) + 1;
    return limit !== undefined && value > limit ? { rule: 'budget.max_entries_per_day', limit, value } : undefined;
  }

  /** Counts and stores under the credential's lock, so that calls on several nodes cannot pass the budget together. */
  async insertWithin(budget: Budget, request: StoredRequest): Promise<void> {
    const actor = { kind: request.actorKind, id: request.actorId };
    const line = this.lines.get(actor.id) ?? pLimit(1);
    this.lines.set(actor.id, line);
    if (line.pendingCount >= MAX_IN_LINE)
      throw new ApiError('engine_busy', 'Too many calls at once. Nothing was stored.', { retryAfterS: 1 });
    await line(() =>
      this.db.transaction(async (manager) => {
        await manager.query(
          `SELECT id FROM ${actor.kind === 'connection' ? 'connections' : 'api_keys'} WHERE id = ? FOR UPDATE`,
          [actor.id],
        );
        const breach = request.intent.kind === 'place' && (await this.overEntries(budget, actor, request, manager));
        if (breach) throw limitExceeded(breach);
        if (
          request.stage === 'awaiting' &&
          (await manager.countBy(StoredRequest, { stage: 'awaiting', actorId: actor.id })) >= MAX_AWAITING
        ) {
          throw new ApiError(
            'engine_busy',
            `${MAX_AWAITING} entries of this credential wait for a person already. Nothing was stored.`,
          );
        }
        await this.db.table(StoredRequest).insertAll([request], manager);
      }),
    );
  }
}
