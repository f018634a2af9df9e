import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { lockAccount } from '../../accounts/account-lock.js';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { NewsCalendar } from '../../news/news-calendar.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { Events } from '../../platform/events.js';
import type { Principal } from '../../platform/principal.js';
import type { Limits } from '../../trading/limits.js';
import { LIMITS_SET } from '../guarded-accounts.js';
import { recordUnder } from '../losses/loss-record.js';
import { Losses } from '../losses/losses.service.js';
import { ManualRecords } from '../manual/manual-records.js';
import { forEachAccount, isRefusal } from './for-each-account.js';
import { LimitChecks } from './limit-checks.service.js';
import { LimitPreviews } from './limit-previews.service.js';
import { barredByHistory, warningsAbout, warningsFrom } from './limit-warnings.js';
import type { LimitsReport } from './setting.dto.js';

const MAX_TRIES = 3;

/** Turns an account's present limits into the new ones. */
export type LimitChange = (before: Limits) => Limits;
type Outcome = LimitsReport['accounts'][number];

interface Checked {
  account: Account;
  limits: Limits;
  warnings: string[];
}

class ChangedMeanwhile extends Error {
  constructor(readonly accounts: Map<string, Account>) {
    super('The limits changed between their check and their write.');
  }
}

@Injectable()
export class LimitsService {
  constructor(
    private readonly db: Database,
    private readonly accountRepository: AccountRepository,
    private readonly audit: AuditService,
    private readonly checks: LimitChecks,
    private readonly previews: LimitPreviews,
    private readonly calendar: NewsCalendar,
    private readonly losses: Losses,
    private readonly manualRecords: ManualRecords,
    private readonly events: Events,
  ) {}

  /** All of the accounts change, or none. If someone else changes one meanwhile, it starts again from their limits. */
  async set(caller: Principal, accounts: Account[], change: LimitChange, triesLeft = MAX_TRIES): Promise<Outcome[]> {
    const all = await forEachAccount(accounts, (account) => this.check(caller, account, change));
    try {
      await this.db.transaction((manager) => this.store(manager, caller, all));
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile)) throw error;
      const afresh = accounts.map((account) => error.accounts.get(account.id) ?? account);
      if (triesLeft > 1) return this.set(caller, afresh, change, triesLeft - 1);
      throw new ApiError('engine_busy', 'The limits are being changed by someone else. Try again.', { retryAfterS: 1 });
    }
    for (const { id } of accounts) this.events.publish(LIMITS_SET, { account: id });
    await Promise.all(
      accounts.flatMap((account) => [this.manualRecords.begin(account), this.losses.begin(account.id)]),
    );
    return Promise.all(all.map((checked) => this.outcomeOnceSet(checked)));
  }

  /** It refuses whatever `set` would refuse, and stores nothing. */
  test(caller: Principal, accounts: Account[], change: LimitChange): Promise<Outcome[]> {
    return forEachAccount(accounts, async (account) => {
      const { limits, warnings } = await this.check(caller, account, change);
      const preview = await this.previews.of(account, limits).catch((error: unknown) => {
        if (isRefusal(error)) return null;
        throw error;
      });
      return { ...outcomeOf({ account, limits, warnings: [...warningsFrom(preview, limits), ...warnings] }), preview };
    });
  }

  private async check(caller: Principal, account: Account, change: LimitChange): Promise<Checked> {
    const before = account.limits ?? {};
    const limits = change(before);
    await this.checks.check(caller, account, limits);
    await this.checks.refuseIfBreached(caller, account, limits);
    const calendar = limits.news && (await this.calendar.of(account.workspaceId));
    return { account, limits, warnings: warningsAbout(before, limits, calendar, Clock.nowMs()) };
  }

  private async outcomeOnceSet({ account, limits, warnings }: Checked): Promise<Outcome> {
    const fault = limits.initial_balance === undefined ? undefined : await this.losses.historyFault(account.id);
    return outcomeOf({ account, limits, warnings: fault ? [barredByHistory(fault), ...warnings] : warnings });
  }

  private async store(manager: EntityManager, caller: Principal, all: Checked[]): Promise<void> {
    // Two calls that lock the same accounts in the same order cannot deadlock.
    const locked = new Map<string, Account>();
    for (const id of all.map(({ account }) => account.id).sort()) locked.set(id, await lockAccount(manager, id));

    for (const { account, limits } of all) {
      const held = locked.get(account.id);
      if (!held || !isDeepStrictEqual(held.limits, account.limits)) throw new ChangedMeanwhile(locked);
      if (!isDeepStrictEqual(held.limits, limits)) await this.manualRecords.forget(manager, held.id);
      const any = Object.values(limits).some((value) => value !== undefined);
      await this.accountRepository.setLimits(manager, held, {
        limits: any ? limits : null,
        lossRecord: recordUnder(limits, held.lossRecord),
      });
      const entry = { workspace: held.workspaceId, subject: held.id, details: limits };
      await this.audit.record(caller, { action: 'account.limits', ...entry }, manager);
    }
  }
}

function outcomeOf({ account: { id, name }, limits, warnings }: Checked): Outcome {
  return { account: id, name, limits, warnings };
}
