import { Injectable } from '@nestjs/common';
import { refusalFor } from '../access/refusals.js';
import { AccountLookup } from '../accounts/account-lookup.js';
import { AccountRepository } from '../accounts/account-repository.js';
import type { Account } from '../accounts/account.entity.js';
import { AuditService } from '../audit/audit.service.js';
import { ApiError, invalidField } from '../platform/errors.js';
import { grantOn, type Grant, type Principal } from '../platform/principal.js';
import { mayTrade } from './credential-owners.js';
import { OPEN_TRADE } from './trades.tools.js';

const MAX_OFFERED = 10;

/** Finds the accounts that a call means, and refuses the whole call unless its caller may trade each of them. */
@Injectable()
export class TradedAccounts {
  constructor(
    private readonly lookup: AccountLookup,
    private readonly repository: AccountRepository,
    private readonly audit: AuditService,
  ) {}

  async of(
    principal: Principal,
    named: readonly string[] | undefined,
    workspace: string | undefined,
  ): Promise<{ accounts: Account[]; grant: Grant }> {
    const grants = principal.grants.filter((grant) => grant.workspace === (workspace?.trim() ?? grant.workspace));
    const caller = { ...principal, grants };
    const accounts = named ? await this.lookup.requireAll(named, caller) : await this.onlyOne(caller);

    let first: Grant | undefined;
    for (const [index, account] of accounts.entries()) {
      const field = `accounts.${index}`;
      const grant = grantOn(caller, account);
      if (!mayTrade(grant, account)) throw await this.forbid(caller, account, field);
      if (accounts.findIndex(({ id }) => id === account.id) < index)
        throw invalidField(field, 'names an account a second time');
      first ??= grant;
      if (account.workspaceId !== first?.workspace)
        throw invalidField(field, 'is in another workspace than the first. Make a call for each workspace');
    }
    if (!first) throw new ApiError('no_such_account', 'There is no account that this credential can trade.');
    return { accounts, grant: first };
  }

  private async onlyOne(caller: Principal): Promise<Account[]> {
    const reached = await this.repository.grantedBy(caller.grants);
    const tradable = reached.filter((account) => mayTrade(grantOn(caller, account), account));
    if (tradable.length <= 1) return tradable;
    const names = tradable.slice(0, MAX_OFFERED).map(({ name }) => JSON.stringify(name));
    const more = tradable.length > MAX_OFFERED ? ` and ${tradable.length - MAX_OFFERED} more` : '';
    throw invalidField('accounts', `is required, as there are several: ${names.join(', ')}${more}`);
  }

  private async forbid(caller: Principal, account: Account, field: string): Promise<ApiError> {
    const lacks = grantOn(caller, account)?.scopes.includes('trade') ? 'mt5' : 'trade';
    const endpoint = OPEN_TRADE.name;
    const entry = { workspace: account.workspaceId, subject: account.id, details: { endpoint, lacks } };
    await this.audit.record(caller, { action: 'scope.refuse', ...entry });
    const { code, message } = refusalFor(caller, endpoint, lacks);
    const problems = [{ field, message: 'is an account that you may not trade' }];
    return new ApiError(code, `${field} is an account that you may not trade. ${message}`, { problems });
  }
}
