import { Injectable } from '@nestjs/common';
import { AccountLookup } from '../../accounts/account-lookup.js';
import type { Hook } from './hook.entity.js';
import { findTarget } from './targets.js';

/** Lets a call name a hook's target by its account's name. */
@Injectable()
export class TargetLookup {
  constructor(private readonly accounts: AccountLookup) {}

  /** A short name comes before an account's name. What is neither is returned as it is. */
  async accountOf(hook: Hook, named: string): Promise<string> {
    return findTarget(hook.targets, named)?.account ?? this.accounts.idIn(hook.workspaceId, named);
  }

  async withAccountId<Target extends { account: string }>(workspace: string, target: Target): Promise<Target> {
    return { ...target, account: await this.accounts.idIn(workspace, target.account) };
  }
}
