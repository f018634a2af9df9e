import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { EntityManager } from 'typeorm';
import { CredentialRepository } from '../../access/credential-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { grantOn, type Actor, type Budget, type Principal } from '../../platform/principal.js';
import { sum } from '../../trading/grid.js';
import { describeBreach, type Breach } from '../../trading/limits.js';
import { EntryCounts } from '../requests/entry-counts.js';
import { StoredRequest } from '../requests/request.entity.js';
import { lotsOrdered, type UnapprovedHoldings } from './unapproved-lots.js';

const DAY_MS = 86_400_000;
const MAX_AWAITING = 20;
const MAX_IN_LINE = 500;

/** A credential, the account on which it trades, and its budget in that account's workspace. */
export interface Spender {
  actor: Actor;
  account: Account;
  budget?: Budget;
}

export function spenderOf(caller: Principal, account: Account): Spender {
  return { actor: caller, account, budget: grantOn(caller, account)?.budget };
}

export class BudgetExceeded extends ApiError {
  constructor(readonly breach: Breach) {
    const { rule, limit, value } = breach;
    super('limit_exceeded', `Nothing was stored or sent. ${describeBreach(breach)}`, {
      fields: { rule, limit, value },
    });
  }
}

export function overLots({ max_lots_per_order: limit }: Budget, value: number): Breach | undefined {
  return limit !== undefined && value > limit ? { rule: 'budget.max_lots_per_order', limit, value } : undefined;
}

export function notApproved(budget: Budget | undefined, value: number): Breach {
  return { rule: 'budget.approval_above_lots', limit: budget?.approval_above_lots ?? 0, value };
}

/**
 * Entries count against a budget, and so do changes that may widen a stop. A budgeted credential's other changes of a
 * stop are `tighten_only`.
 */
export function usesBudget({ exposure, intent }: StoredRequest): boolean {
  return exposure === 'entry' || (intent.kind === 'levels' && intent.sl !== undefined && !intent.tighten_only);
}

/** The lots that a credential could still open without approval, as of one read of the account. */
export interface ApprovalHeadroom extends Pick<UnapprovedHoldings, 'sinceId' | 'counted'> {
  lotsLeft: number;
}

/**
 * Enforces a credential's budget. A budget spans accounts, so it is checked when a request is stored, not when it is
 * sent.
 */
@Injectable()
export class Budgets {
  /**
   * Only one call of each credential waits for the lock in MySQL, so that a flood cannot take the connections that
   * exits need.
   */
  private readonly lines = new LRUCache<string, ReturnType<typeof pLimit>>({ max: 10_000 });

  constructor(
    private readonly entries: EntryCounts,
    private readonly credentials: CredentialRepository,
    private readonly db: Database,
  ) {}

  entriesToday({ id }: Actor, { workspaceId }: Pick<Account, 'workspaceId'>, manager?: EntityManager): Promise<number> {
    const midnight = new Date(Clock.nowMs() - (Clock.nowMs() % DAY_MS));
    return this.entries.madeByCredential(id, workspaceId, midnight, manager);
  }

  /** What `insertWithin` would refuse a new order for. */
  breachBy({ actor, account, budget = {} }: Spender): Promise<Breach | undefined> {
    return this.overEntries(budget, actor, account);
  }

  private async overEntries(
    { max_entries_per_day: limit }: Budget,
    actor: Actor,
    place: Pick<Account, 'workspaceId'>,
    manager?: EntityManager,
  ): Promise<Breach | undefined> {
    const value = limit === undefined ? 0 : (await this.entriesToday(actor, place, manager)) + 1;
    return limit !== undefined && value > limit ? { rule: 'budget.max_entries_per_day', limit, value } : undefined;
  }

  /**
   * Counts and stores under the credential's lock, so that calls on several nodes cannot exceed the budget together.
   * Returns false, with nothing stored, if its other orders have used up the `headroom` meanwhile.
   */
  async insertWithin(budget: Budget, request: StoredRequest, headroom?: ApprovalHeadroom): Promise<boolean> {
    const actor = { kind: request.actorKind, id: request.actorId };
    const line = this.lines.get(actor.id) ?? pLimit(1);
    this.lines.set(actor.id, line);
    if (line.pendingCount >= MAX_IN_LINE)
      throw new ApiError('engine_busy', 'Too many calls at once. Nothing was stored.', { retryAfterS: 1 });
    return line(() =>
      this.db.transaction(async (manager) => {
        await this.credentials.lock(manager, actor);
        const breach = request.intent.kind !== 'modify' && (await this.overEntries(budget, actor, request, manager));
        if (breach) throw new BudgetExceeded(breach);
        if (headroom && (await this.lotsOrderedSince(headroom, request, manager)) > headroom.lotsLeft) return false;
        if (request.stage === 'awaiting' && (await this.entries.awaitingApproval(actor.id, manager)) >= MAX_AWAITING) {
          throw new ApiError(
            'engine_busy',
            `${MAX_AWAITING} entries of this credential wait for a person already. Nothing was stored.`,
          );
        }
        await this.db.table(StoredRequest).insertAll([request], manager);
        return true;
      }),
    );
  }

  private async lotsOrderedSince(
    headroom: ApprovalHeadroom,
    request: StoredRequest,
    manager: EntityManager,
  ): Promise<number> {
    return sum((await this.entries.newerUnapprovedOrders(request, headroom, MAX_IN_LINE, manager)).map(lotsOrdered));
  }
}
