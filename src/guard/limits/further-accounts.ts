import { Injectable } from '@nestjs/common';
import { refusalFor } from '../../access/refusals.js';
import { AccountLookup } from '../../accounts/account-lookup.js';
import type { Account } from '../../accounts/account.entity.js';
import { AuditService } from '../../audit/audit.service.js';
import { ApiError, invalidField } from '../../platform/errors.js';
import { grantOn, type Principal } from '../../platform/principal.js';

/** Finds the accounts of `also_accounts`, and holds each to the access check that the call's own account has passed. */
@Injectable()
export class FurtherAccounts {
  constructor(
    private readonly lookup: AccountLookup,
    private readonly audit: AuditService,
  ) {}

  async of(caller: Principal, first: Account, named: readonly string[], endpoint: string): Promise<Account[]> {
    const accounts = await this.lookup.requireAll(named, caller, 'also_accounts');
    const seen = new Set([first.id]);
    for (const [index, account] of accounts.entries()) {
      const field = `also_accounts.${index}`;
      if (seen.has(account.id)) throw invalidField(field, 'names an account a second time');
      seen.add(account.id);
      const lacks = this.lackOn(account, caller);
      if (!lacks) continue;
      const entry = { workspace: account.workspaceId, subject: account.id, details: { endpoint, lacks } };
      await this.audit.record(caller, { action: 'scope.refuse', ...entry });
      const { code, message } = refusalFor(caller, endpoint, lacks);
      const problem = { field, message: 'is an account that you may not manage' };
      throw new ApiError(code, `${field} ${problem.message}. ${message}`, { problems: [problem] });
    }
    return accounts;
  }

  private lackOn(account: Account, caller: Principal): 'manage' | 'mt5' | undefined {
    const grant = grantOn(caller, account);
    if (!grant?.scopes.includes('manage')) return 'manage';
    return grant.paperOnly && this.lookup.reachesMt5(account) ? 'mt5' : undefined;
  }
}
