import { Injectable } from '@nestjs/common';
import { WorkspacesService } from '../../access/workspaces.service.js';
import { ACCOUNT_CHANGED } from '../../accounts/account-events.js';
import { lockAccount } from '../../accounts/account-lock.js';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { HostsService } from '../../accounts/hosts.service.js';
import { Clock } from '../../clock/clock.js';
import { recoverRequest } from '../../orders/requests/recovered.js';
import { RequestStore, SETTLEMENT_DUE } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { RestoredRequests } from '../../orders/requests/restored-requests.js';
import { stepFor } from '../../orders/requests/transition.js';
import { Database } from '../../platform/database/database.js';
import { Events } from '../../platform/events.js';
import type { SentRequest } from '../../protocol/send.js';
import type { HostSession } from '../../terminal/host-session.js';
import { Terminals } from '../../terminal/terminals.js';
import { catchUp, lockAfterRestore, type HostMemory } from './catch-up.js';

export interface Imported {
  /** The hosts that did not answer. */
  unreachable: { id: string; name: string }[];
  recoveredRequests: number;
  warnings: string[];
}

type ConnectedHostMemory = HostMemory & { session: HostSession };

/**
 * After a restore, imports what the hosts' journals know and the backup lacks. It is safe to repeat, and to run while
 * gateways do.
 */
@Injectable()
export class JournalImport {
  constructor(
    private readonly events: Events,
    private readonly accounts: AccountRepository,
    private readonly restored: RestoredRequests,
    private readonly workspaces: WorkspacesService,
    private readonly db: Database,
    private readonly hosts: HostsService,
    private readonly terminals: Terminals,
    private readonly store: RequestStore,
  ) {}

  async run(held: readonly Account[]): Promise<Imported> {
    const imported: Imported = { unreachable: [], recoveredRequests: 0, warnings: [] };
    const memoriesByAccount = await this.askHosts(imported);
    for (const account of held) {
      // Before the import, which adds requests from the present journal.
      await this.checkJournal(account, imported);
      const memories = memoriesByAccount.get(account.id) ?? [];
      for (const memory of memories) await this.importRequests(account, memory, imported);
      await this.catchUp(account, memories, imported);
    }
    this.events.publish(ACCOUNT_CHANGED, null);
    this.events.publish(SETTLEMENT_DUE, null);
    return imported;
  }

  /** Every host is asked about every account, since one may have moved. */
  private async askHosts({ unreachable, warnings }: Imported): Promise<Map<string, ConnectedHostMemory[]>> {
    await this.hosts.connect();
    const known = new Set((await this.accounts.summaries()).map(({ id }) => id));
    const memoriesByAccount = new Map<string, ConnectedHostMemory[]>();
    for (const { id: hostId, name } of this.hosts.all) {
      const session = this.terminals.link(hostId)?.session;
      if (!session) {
        unreachable.push({ id: hostId, name });
        continue;
      }
      for (const recalled of await session.call('recall', {})) {
        const { account, running } = recalled;
        memoriesByAccount.set(account, [...(memoriesByAccount.get(account) ?? []), { ...recalled, hostId, session }]);
        if (running && !known.has(account))
          warnings.push(`Host ${name} runs ${account}, which the backup lacks. Restart the host, and add it again.`);
      }
    }
    return memoriesByAccount;
  }

  private async checkJournal({ id, hostId, name }: Account, { warnings }: Imported): Promise<void> {
    const last = await this.restored.lastJournal(id, hostId);
    const journal = this.terminals.link(hostId)?.session?.hello.journal;
    if (last && journal && last !== journal)
      warnings.push(`${name}: its host has a new journal, so keys used since the backup may trade again.`);
  }

  private async importRequests(
    account: Account,
    { hostId, session }: ConnectedHostMemory,
    imported: Imported,
  ): Promise<void> {
    const { id: accountId, workspaceId } = account;
    const place = { accountId, workspaceId, hostId, journal: session.hello.journal };
    let [ownerless, copies, ofCalls] = [0, 0, 0];
    for (let after = ''; ;) {
      const page = await session.call('sent', { account: accountId, after });
      const last = page.at(-1);
      if (!last) break;
      const recovered = (await this.settleKnown(page)).map((entry) => recoverRequest(entry, place));
      await this.insert(accountId, recovered);
      imported.recoveredRequests += recovered.length;
      const placed = recovered.filter(({ intent }) => intent.kind === 'place');
      ownerless += placed.filter(({ source }) => source === 'hook').length;
      copies += placed.filter(({ source }) => source === 'copier').length;
      ofCalls += placed.filter(({ source }) => source !== 'hook' && source !== 'copier').length;
      after = last.request;
    }
    if (ownerless > 0) {
      imported.warnings.push(
        `${account.name}: alerts placed ${ownerless} order(s) after the backup. No alert will close what is left of them.`,
      );
    }
    if (copies > 0) {
      imported.warnings.push(
        `${account.name}: copiers placed ${copies} order(s) after the backup. No copier will close what is left of them.`,
      );
    }
    if (ofCalls > 0) {
      imported.warnings.push(
        `${account.name}: calls and triggers placed ${ofCalls} order(s) after the backup. Any plan that they had is lost, and no budget counts them.`,
      );
    }
  }

  /** Records the journal's outcome for the requests that the database has. Returns the others. */
  private async settleKnown(page: SentRequest[]): Promise<SentRequest[]> {
    const rows = await this.store.findByIds(page.map(({ request }) => request));
    const known = new Map(rows.map((request) => [request.id, request]));
    for (const { request: id, outcome } of page) {
      const request = known.get(id);
      // The settler would do this too, but an old close has to release its position's `claim` before a recovered one
      // can take it.
      if (request?.stage === 'unknown')
        await this.store.advance(request, { ...stepFor(request, outcome), shown: true });
    }
    return page.filter(({ request }) => !known.has(request));
  }

  private async insert(accountId: string, requests: StoredRequest[]): Promise<void> {
    if (requests.length === 0) return;

    await this.db.transaction(async (manager) => {
      await this.accounts.markRecoveredKeys(manager, accountId);
      await this.restored.insertRecovered(manager, requests);
    });
  }

  private catchUp({ id, name }: Account, memories: HostMemory[], { warnings }: Imported): Promise<void> {
    return this.db.transaction(async (manager) => {
      const before = await lockAccount(manager, id);
      const changes = catchUp(before, memories, Clock.now());
      // A competition's accounts are in no person's workspace, so nobody could lift a lock there.
      const hasOwner = (await this.workspaces.existingAmong([before.workspaceId], manager)).size > 0;
      await this.accounts.catchUpAfterRestore(manager, id, {
        ...changes,
        ...(hasOwner && lockAfterRestore(before, changes)),
      });
      const { killSince, desired } = { ...before, ...changes };
      if (killSince)
        warnings.push(`${name}: its kill switch is engaged, so a gateway closes everything on it until it is lifted.`);
      else if (before.killSince) warnings.push(`${name}: its kill switch was lifted after the backup, and is off.`);
      if (desired !== before.desired) warnings.push(`${name}: it is ${desired}, as its host was last told.`);
    });
  }
}
