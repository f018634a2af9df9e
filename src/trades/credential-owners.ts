import { Injectable } from '@nestjs/common';
import { Revocations, type Holder } from '../access/revocations.js';
import { WorkspacesService } from '../access/workspaces.service.js';
import { AccountRepository } from '../accounts/account-repository.js';
import type { Account } from '../accounts/account.entity.js';
import { LooksUpOwner, type OwnerStatus, type Wording } from '../execution/instructions/owner.js';
import { batched } from '../platform/database/batched.js';
import type { Grant } from '../platform/principal.js';

function wordingFor(owner: string): Wording {
  return {
    owner,
    instruction: 'instruction',
    calledOff: `While this entry waited, the ${owner} lost the right to trade this account.`,
    advice: { wrongUnit: 'Check its unit: a price is {"price": ...}, and a distance is in pips, points or percent.' },
  };
}

function holderOf(key: string): Holder {
  const [id = '', workspace = ''] = key.split(' ');
  return { id, workspace };
}

export function mayTrade(grant: Grant | undefined, { id, workspaceId, driver }: Account): boolean {
  if (grant?.workspace !== workspaceId || !grant.scopes.includes('trade')) return false;
  return (grant.accounts?.includes(id) ?? true) && (!grant.paperOnly || driver === 'paper');
}

/** Tells execution what a key, an app or a person may do now. A caller who has its answer needs no notice of a failure. */
@Injectable()
export class CredentialOwners {
  /** By a holder's id and workspace. The deliveries of one call ask at the same moment, and share the answer. */
  private readonly standings = batched(
    (keys) => this.revocations.standings(keys.map(holderOf)),
    ({ id, workspace }) => `${id} ${workspace}`,
  );

  constructor(
    private readonly accounts: AccountRepository,
    private readonly revocations: Revocations,
    private readonly workspaces: WorkspacesService,
  ) {}

  @LooksUpOwner({ kind: 'api_key', wording: wordingFor('key') })
  key(id: string, account: string): Promise<OwnerStatus | undefined> {
    return this.holder(id, account);
  }

  @LooksUpOwner({ kind: 'connection', wording: wordingFor('app') })
  app(id: string, account: string): Promise<OwnerStatus | undefined> {
    return this.holder(id, account);
  }

  @LooksUpOwner({ kind: 'person', wording: wordingFor('person') })
  person(id: string, account: string): Promise<OwnerStatus | undefined> {
    return this.holder(id, account);
  }

  /** Whoever can run the command has the database, and so has no right to lose. */
  @LooksUpOwner({ kind: 'cli', wording: wordingFor('command') })
  command(login: string, account: string): Promise<OwnerStatus | undefined> {
    return this.unrestricted(login, account);
  }

  /** A wallet trades only a competition's account, whose kill switch is engaged when its entrant is put out. */
  @LooksUpOwner({ kind: 'wallet', wording: wordingFor('wallet') })
  wallet(address: string, account: string): Promise<OwnerStatus | undefined> {
    return this.unrestricted(address, account);
  }

  private async holder(id: string, accountId: string): Promise<OwnerStatus | undefined> {
    const account = await this.accounts.find(accountId);
    if (!account) return undefined;
    const { workspaceId } = account;
    const [standing] = await this.standings(`${id} ${workspaceId}`);
    if (!standing) return undefined;
    const { name, grant } = standing;
    // A workspace without a row is a module's own, such as the competitions'. Its grants are not stored with the key.
    const mayEnter = grant ? mayTrade(grant, account) : !(await this.workspaces.exists(workspaceId));
    return { name, workspaceId, mayEnter, notify: false, budget: grant?.budget };
  }

  private async unrestricted(name: string, accountId: string): Promise<OwnerStatus | undefined> {
    const account = await this.accounts.find(accountId);
    return account && { name, workspaceId: account.workspaceId, mayEnter: true, notify: false };
  }
}
