import { Injectable } from '@nestjs/common';
import { noSuch } from '../access/endpoint-dispatcher.js';
import { FindsSubject } from '../access/extension-points.js';
import { fieldError, invalidField } from '../platform/errors.js';
import { isId } from '../platform/ids.js';
import { grantOn, type Grant, type Principal } from '../platform/principal.js';
import type { Account } from './account.entity.js';
import { NamedAccounts } from './named-accounts.js';

const MAX_CANDIDATES_NAMED = 5;

/** Finds the account that a caller means by an id or a name. One that it cannot reach looks like none. */
@Injectable()
export class AccountLookup {
  constructor(private readonly accounts: NamedAccounts) {}

  /** A name is unique only within a workspace. If the caller reaches several with it, `field` is refused. */
  @FindsSubject('account')
  async find(named: string, caller: Principal, field = 'account'): Promise<Account | undefined> {
    const text = named.trim();
    const workspaces = caller.grants.map(({ workspace }) => workspace);
    const found = await (isId('acc', text) ? this.accounts.byId(text) : this.accounts.byName(text, workspaces));
    const reached = found.filter((account) => grantOn(caller, account));
    if (reached.length <= 1) return reached[0];
    const candidates = reached.slice(0, MAX_CANDIDATES_NAMED).map(({ id, workspaceId }) => `${id} in ${workspaceId}`);
    throw invalidField(field, `is the name of ${reached.length} accounts: ${candidates.join(', ')}. Give the id`);
  }

  /** One account for each entry of the list `field`, in its order. The first that is unknown refuses the whole list. */
  async requireAll(named: readonly string[], caller: Principal, field = 'accounts'): Promise<Account[]> {
    const found = await Promise.all(named.map((text, index) => this.find(text, caller, `${field}.${index}`)));
    return found.map((account, index) => {
      if (account) return account;
      throw fieldError('no_such_account', `${field}.${index}`, 'is no account of yours. list_accounts shows them');
    });
  }

  /** The caller's grants in these workspaces, narrowed to one account if it names one. */
  async grantsFor(caller: Principal, workspaces: readonly string[], named: string | undefined): Promise<Grant[]> {
    const grants = caller.grants.filter(({ workspace }) => workspaces.includes(workspace));
    if (named === undefined) return grants;
    const account = await this.find(named, { ...caller, grants });
    const grant = account && grantOn({ ...caller, grants }, account);
    if (!account || !grant) throw noSuch('account');
    return [{ ...grant, accounts: [account.id] }];
  }

  /** The id of the workspace's account with this name. An id, or a name that none has, is returned as it is. */
  async idIn(workspace: string, named: string): Promise<string> {
    if (isId('acc', named)) return named;
    return (await this.accounts.byName(named, [workspace]))[0]?.id ?? named;
  }

  reachesMt5({ driver }: Account): boolean {
    return driver !== 'paper';
  }
}
