import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { FindsSubject } from '../access/extension-points.js';
import { AccountLookup } from '../accounts/account-lookup.js';
import { AccountRepository } from '../accounts/account-repository.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { foldName } from '../accounts/fold-name.js';
import { ApiError, invalidField } from '../platform/errors.js';
import { isId } from '../platform/ids.js';
import type { Principal } from '../platform/principal.js';
import { CopierStore, type CopierWithFollowers } from './copier-store.js';
import type { Follower } from './copier.entity.js';
import { copierView, type CopierView, type Member } from './copier.views.js';

export function requireFollower({ followers }: CopierWithFollowers, account: string): Follower {
  const follower = followers.find(({ accountId }) => accountId === account);
  if (follower) return follower;
  throw new ApiError('no_such_follower', 'The copier has no such follower. list_copiers shows its followers.');
}

/** Finds the copier or the follower that a caller means by an id or a name, and reads a copier's accounts. */
@Injectable()
export class CopierLookup {
  constructor(
    private readonly store: CopierStore,
    private readonly accounts: AccountsService,
    private readonly accountLookup: AccountLookup,
    private readonly accountRepository: AccountRepository,
  ) {}

  /** A deleted copier that is still closing gives way to a new one of its name. */
  @FindsSubject('copier')
  async find(named: string, caller: Principal): Promise<CopierWithFollowers | undefined> {
    if (isId('cpr', named)) return this.store.find(named);
    const workspaces = caller.grants.flatMap(({ workspace, accounts }) => (accounts ? [] : workspace));
    const wanted = foldName(named);
    const all = (await this.store.inWorkspaces(workspaces)).filter(({ name }) => foldName(name) === wanted);
    const living = all.filter(({ state }) => state !== 'ending');
    const found = living.length > 0 ? living : all;
    if (found.length > 1) throw invalidField('copier', `is the name of ${found.length} copiers. Give the id`);
    return found[0];
  }

  /** The leader is only read, which a credential for paper accounts may do to any account. */
  reachesMt5({ followers }: CopierWithFollowers, manager?: EntityManager): Promise<boolean> {
    return this.accountRepository.anyIsMt5(
      followers.map(({ accountId }) => accountId),
      manager,
    );
  }

  async follower(copier: CopierWithFollowers, named: string): Promise<Follower> {
    return requireFollower(copier, await this.accountLookup.idIn(copier.workspaceId, named));
  }

  async views(copiers: readonly CopierWithFollowers[]): Promise<CopierView[]> {
    const members = await this.members(copiers);
    return copiers.map((copier) => copierView(copier, members));
  }

  /** The leaders and followers of these copiers, by id. */
  async members(copiers: readonly CopierWithFollowers[]): Promise<Map<string, Member>> {
    if (copiers.length === 0) return new Map();
    const accounts = await this.accounts.list(
      copiers.map(({ workspaceId, leaderId, followers }) => ({
        workspace: workspaceId,
        accounts: [leaderId, ...followers.map(({ accountId }) => accountId)],
      })),
    );
    return new Map(
      accounts.map((account) => {
        const { isConnected, state } = this.accounts.terminalOf(account);
        const { id, name, driver, limits } = account;
        const isReadOnly = state?.causes?.includes('investor_password') ?? false;
        return [id, { name, driver, limits, isConnected, isReadOnly }];
      }),
    );
  }
}
