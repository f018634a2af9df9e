import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { lockAccount } from '../../accounts/account-lock.js';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { AuditService } from '../../audit/audit.service.js';
import { ApiError } from '../../platform/errors.js';
import { Events } from '../../platform/events.js';
import type { Principal } from '../../platform/principal.js';
import { hasLossLimit, type Limits } from '../../trading/limits.js';
import { LIMITS_SET } from '../guarded-accounts.js';
import { Losses } from '../losses/losses.service.js';
import { isAsExpected, withChanges } from './limit-changes.js';
import { LimitChecks } from './limit-checks.service.js';
import type { LimitsPatch } from './limits.dto.js';

const MAX_TRIES = 3;

class ChangedMeanwhile extends Error {
  constructor(readonly account: Account) {
    super('The limits changed between their check and their write.');
  }
}

@Injectable()
export class LimitsService {
  constructor(
    private readonly accountRepository: AccountRepository,
    private readonly audit: AuditService,
    private readonly checks: LimitChecks,
    private readonly losses: Losses,
    private readonly events: Events,
  ) {}

  /**
   * `change` turns the present limits into the new ones. If someone else changes them meanwhile, it is called again
   * with theirs.
   */
  async set(
    caller: Principal,
    account: Account,
    change: (before: Limits) => Limits,
    triesLeft = MAX_TRIES,
  ): Promise<Limits> {
    const limits = change(account.limits ?? {});
    await this.checks.check(caller, account, limits);
    try {
      await this.store(caller, account, limits);
      this.events.publish(LIMITS_SET, { account: account.id });
      await this.losses.begin(account.id);
      return limits;
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile)) throw error;
      if (triesLeft > 1) return this.set(caller, error.account, change, triesLeft - 1);
      throw new ApiError('engine_busy', 'The limits are being changed by someone else. Try again.', { retryAfterS: 1 });
    }
  }

  change(caller: Principal, account: Account, { expected = {}, ...changes }: LimitsPatch): Promise<Limits> {
    return this.set(caller, account, (before) => {
      if (isAsExpected(before, expected)) return withChanges(before, changes);
      throw new ApiError('limits_changed', 'Someone else has just changed these limits. Read them again.');
    });
  }

  private async store(caller: Principal, { id, workspaceId, limits: checked }: Account, limits: Limits): Promise<void> {
    const change = { action: 'account.limits', workspace: workspaceId, subject: id, details: limits } as const;
    await this.audit.commit(caller, change, async (manager) => {
      const held = await lockAccount(manager, id);
      if (!isDeepStrictEqual(held.limits, checked)) throw new ChangedMeanwhile(held);
      const any = Object.values(limits).some((value) => value !== undefined);
      // The figures that losses are measured from are kept, or setting a limit again would forgive the losses so far.
      const record = hasLossLimit(limits) ? held.lossRecord : null;
      await this.accountRepository.setLimits(manager, held, {
        limits: any ? limits : null,
        lossRecord: record && { ...record, drawdown: limits.max_drawdown && record.drawdown },
      });
    });
  }
}
