import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { EntityManager } from 'typeorm';
import { CredentialRepository } from '../../access/credential-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { grantOn, type Actor, type Budget, type Principal } from '../../platform/principal.js';
import { difference, sum } from '../../trading/grid.js';
import { describeBreach } from '../../trading/breach-wording.js';
import type { Breach } from '../../trading/limits.js';
import { budgetDay } from '../budgets/budget-day.js';
import { MoneyMeter, type Measurement } from '../budgets/money-meter.js';
import { isInMoney, judgeMoney, withoutStop, type MoneyClaim } from '../budgets/money-verdict.js';
import { EntryCounts } from '../requests/entry-counts.js';
import { StoredRequest } from '../requests/request.entity.js';
import { lotsOrdered, type UnapprovedHoldings } from './unapproved-lots.js';

const MAX_AWAITING = 20;
const MAX_IN_LINE = 500;
/** A measurement is made again each time that another node has stored a request of the credential first. */
const MAX_MEASUREMENTS = 25;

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
  private readonly lines = new BoundedCache<string, ReturnType<typeof pLimit>>({ max: 10_000 });

  constructor(
    private readonly entries: EntryCounts,
    private readonly credentials: CredentialRepository,
    private readonly meter: MoneyMeter,
    private readonly db: Database,
  ) {}

  entriesToday(
    { id }: Pick<Actor, 'id'>,
    { workspaceId }: Pick<Account, 'workspaceId'>,
    manager?: EntityManager,
  ): Promise<number> {
    return this.entries.madeByCredential(id, workspaceId, new Date(budgetDay(Clock.nowMs()).startMs), manager);
  }

  /** What `insertWithin` would refuse the request for, or else what it would take of a budget in money. */
  async preview(budget: Budget, request: StoredRequest): Promise<{ breach?: Breach; claim?: MoneyClaim }> {
    const tooMany = await this.overEntries(budget, request);
    if (tooMany) return { breach: tooMany };
    const begun = this.meter.begin();
    const { breach, measurement: { use } = {} } = await this.checkMoney(budget, request, begun);
    if (breach || !use || 'cause' in use) return { breach };
    const { actorId: credential, workspaceId: workspace } = request;
    const { use: without } = await this.meter.measure({ credential, workspace, budget, begun });
    const adds = difference(use.max_risk, 'cause' in without ? 0 : without.max_risk);
    return { claim: { budget, use, adds: Math.max(0, adds) } };
  }

  /** For a request that is stored already too: prices move while one waits for a person. */
  async breachInMoney(budget: Budget, request: StoredRequest): Promise<Breach | undefined> {
    return (await this.checkMoney(budget, request)).breach;
  }

  /**
   * Counts and stores under the credential's lock, so that calls on several nodes cannot exceed the budget together.
   * Terminals are read before the lock is taken, and what was measured holds only if no request has been stored since.
   * Returns false, with nothing stored, if its other orders have used up the `headroom` meanwhile.
   */
  async insertWithin(budget: Budget, request: StoredRequest, headroom?: ApprovalHeadroom): Promise<boolean> {
    const begun = this.meter.begin();
    // The first check is outside the line, so that a slow terminal holds up no other call.
    let { breach, measurement } = await this.checkMoney(budget, request, begun);
    if (breach) throw new BudgetExceeded(breach);
    const line = this.lines.get(request.actorId) ?? pLimit(1);
    this.lines.set(request.actorId, line);
    if (line.pendingCount >= MAX_IN_LINE) throw tooManyAtOnce();
    return line(async () => {
      for (let measured = 1; measured <= MAX_MEASUREMENTS; measured++) {
        const outcome = await this.insertLocked(budget, request, { headroom, measurement });
        if (outcome !== 'outdated') return outcome === 'stored';
        ({ breach, measurement } = await this.checkMoney(budget, request, begun));
        if (breach) throw new BudgetExceeded(breach);
      }
      throw tooManyAtOnce();
    });
  }

  private insertLocked(
    budget: Budget,
    request: StoredRequest,
    { headroom, measurement }: { headroom?: ApprovalHeadroom; measurement?: Measurement },
  ): Promise<'stored' | 'needs_approval' | 'outdated'> {
    const { actorKind: kind, actorId: id, workspaceId, stage } = request;
    return this.db.transaction(async (manager) => {
      await this.credentials.lock(manager, { kind, id });
      const breach = await this.overEntries(budget, request, manager);
      if (breach) throw new BudgetExceeded(breach);
      if (measurement && !(await this.meter.isCurrent(id, workspaceId, measurement, manager))) return 'outdated';
      if (headroom && (await this.lotsOrderedSince(headroom, request, manager)) > headroom.lotsLeft)
        return 'needs_approval';
      if (stage === 'awaiting' && (await this.entries.awaitingApproval(id, manager)) >= MAX_AWAITING) {
        throw new ApiError(
          'engine_busy',
          `${MAX_AWAITING} entries of this credential wait for a person already. Nothing was stored.`,
        );
      }
      await this.db.table(StoredRequest).insertAll([request], manager);
      return 'stored';
    });
  }

  private async checkMoney(
    budget: Budget,
    candidate: StoredRequest,
    begun?: number,
  ): Promise<{ breach?: Breach; measurement?: Measurement }> {
    const { intent, actorId: credential, workspaceId: workspace } = candidate;
    if (!isInMoney(budget) || (intent.kind === 'place' && intent.reduce_only)) return {};
    if (intent.kind === 'place' ? !intent.sl : intent.kind === 'levels' && intent.sl === 0)
      return { breach: withoutStop(budget) };
    const measurement = await this.meter.measure({ credential, workspace, budget, candidate, begun });
    return { measurement, breach: measurement.addsNoRisk ? undefined : judgeMoney(budget, measurement.use) };
  }

  private async overEntries(
    { max_entries_per_day: limit }: Budget,
    { actorId, workspaceId, intent }: StoredRequest,
    manager?: EntityManager,
  ): Promise<Breach | undefined> {
    if (limit === undefined || intent.kind === 'modify') return undefined;
    const value = (await this.entriesToday({ id: actorId }, { workspaceId }, manager)) + 1;
    return value > limit ? { rule: 'budget.max_entries_per_day', limit, value } : undefined;
  }

  private async lotsOrderedSince(
    headroom: ApprovalHeadroom,
    request: StoredRequest,
    manager: EntityManager,
  ): Promise<number> {
    return sum((await this.entries.newerUnapprovedOrders(request, headroom, MAX_IN_LINE, manager)).map(lotsOrdered));
  }
}

function tooManyAtOnce(): ApiError {
  return new ApiError('engine_busy', 'Too many calls at once. Nothing was stored.', { retryAfterS: 1 });
}
