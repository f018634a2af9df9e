import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { paperOnlyRefusal } from '../access/refusals.js';
import { lockWorkspace } from '../access/workspace-lock.js';
import type { Account } from '../accounts/account.entity.js';
import { ListsOpenLanes, OnAccountRemoval, RefusesInterruption } from '../accounts/extension-points.js';
import type { Interruption } from '../accounts/interruption.js';
import { laneView, type StaysOpen } from '../hooks/owned/lane.views.js';
import { ApiError } from '../platform/errors.js';
import { isPaperOnly, type Actor, type Principal } from '../platform/principal.js';
import { CopierChanges } from './copier-changes.js';
import { CopierEndings } from './copier-endings.js';
import { CopierLookup } from './copier-lookup.js';
import { CopierStore, type CopierWithFollowers } from './copier-store.js';
import { LeaderRecords } from './leader/leader-records.js';
import { requireFreeTrader } from './makers.js';
import { OpenCopies } from './open-copies.js';

/** What copiers have to say when one of their accounts is stopped or removed. */
@Injectable()
export class CopierAccounts {
  constructor(
    private readonly changes: CopierChanges,
    private readonly endings: CopierEndings,
    private readonly lookup: CopierLookup,
    private readonly store: CopierStore,
    private readonly records: LeaderRecords,
    private readonly copies: OpenCopies,
  ) {}

  /** The followers' lanes, whose exits come from this leader. */
  @ListsOpenLanes()
  async copiesOf({ id, workspaceId }: Account): Promise<StaysOpen> {
    const lanes = await this.copies.of(workspaceId, await this.store.ledBy(id));
    return lanes.map((lane) => laneView(lane.accountId, lane));
  }

  /** To stop a leader takes its copies' exits away, so it needs the right that leaving them open does. */
  @RefusesInterruption()
  async guardLeader(caller: Principal, account: Account, kind: Interruption['kind']): Promise<void> {
    if (kind === 'revival') return;
    for (const copier of await this.store.ledBy(account.id)) {
      if (isPaperOnly(caller, copier.workspaceId) && (await this.lookup.reachesMt5(copier))) throw paperOnlyRefusal();
      if (!(await this.isFollowingPositions(copier))) continue;
      if (kind === 'removal') throw stillLeads(copier);
      requireFreeTrader(caller, account, 'stop an account whose trades are open on its followers');
    }
  }

  /** A follower's copies stay at the broker, like the rest of its positions. A leader's copiers go with it. */
  @OnAccountRemoval()
  async removeFromCopiers(manager: EntityManager, actor: Actor, { id: account, workspaceId }: Account): Promise<void> {
    await lockWorkspace(manager, workspaceId);
    for (const { id } of await this.store.involving(account, manager)) {
      const held = await this.store.lock(manager, id);
      if (!held) continue;
      const leads = held.leaderId === account;
      // The leader can have traded since the call was allowed.
      if (leads && (await this.isFollowingPositions(held, manager))) throw stillLeads(held);
      const changed = leads
        ? await this.endings.endCopier(manager, held, 'leave')
        : await this.endings.endFollower(manager, held, account, 'leave');
      await this.changes.record(manager, actor, held, { action: changed.action, details: leads ? {} : { account } });
    }
  }

  /** It goes by what was offered to followers, so a copy that is still on its way counts. */
  private async isFollowingPositions(copier: CopierWithFollowers, manager?: EntityManager): Promise<boolean> {
    const { positions } = await this.records.of(copier, manager);
    return positions.some(({ links }) => Object.keys(links).length > 0);
  }
}

function stillLeads({ id }: CopierWithFollowers): ApiError {
  return new ApiError(
    'wrong_status',
    `The account leads the copier ${id}, and nothing would close its open copies. First delete the copier, and ` +
      'choose to close the copies or to leave them.',
  );
}
