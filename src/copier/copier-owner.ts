import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../accounts/account-repository.js';
import { LooksUpOwner, type OwnerStatus, type Wording } from '../execution/instructions/owner.js';
import { CopierStore } from './copier-store.js';
import { refuseOpening } from './may-open.js';

const COPIER_WORDING: Wording = {
  owner: 'copier',
  instruction: 'copy',
  calledOff:
    'While this entry waited, its copier was paused or deleted, or the follower was paused, taken off or came to need confirming.',
  advice: {},
};

/** Tells execution what a copier allows now, and how to speak of copiers. */
@Injectable()
export class CopierOwnerLookup {
  constructor(
    private readonly store: CopierStore,
    private readonly accounts: AccountRepository,
  ) {}

  @LooksUpOwner({ kind: 'copier', wording: COPIER_WORDING })
  async lookUp(id: string, account: string): Promise<OwnerStatus | undefined> {
    const copier = await this.store.find(id);
    if (!copier) return undefined;
    const link = copier.followers.find(({ accountId }) => accountId === account);
    const [leader, follower] = await Promise.all([this.accounts.find(copier.leaderId), this.accounts.find(account)]);
    const mayEnter = !!link && !!leader && !!follower && !refuseOpening(copier, link, { leader, follower });
    return { name: copier.name, workspaceId: copier.workspaceId, notify: true, mayEnter };
  }
}
