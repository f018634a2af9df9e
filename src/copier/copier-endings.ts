import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../clock/clock.js';
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import { LanesService } from '../execution/lanes.service.js';
import type { Principal } from '../platform/principal.js';
import { CopierChanges, type Changed } from './copier-changes.js';
import { requireFollower } from './copier-lookup.js';
import { CopierStore, type CopierWithFollowers } from './copier-store.js';
import type { Copier, Follower } from './copier.entity.js';
import type { Ending } from './copiers.dto.js';
import { CopyDraft } from './leader/copy-draft.js';
import { LeaderRecords } from './leader/leader-records.js';
import { withoutFollower } from './leader/links.js';
import { requireFreeTrader } from './makers.js';

/** Deletes copiers, and takes followers off them. */
@Injectable()
export class CopierEndings {
  constructor(
    private readonly changes: CopierChanges,
    private readonly store: CopierStore,
    private readonly records: LeaderRecords,
    private readonly lanes: LanesService,
  ) {}

  /** Returns whether it remains for now, since it has copies to close. */
  async delete(caller: Principal, copier: Copier, copies: Ending): Promise<boolean> {
    requireRightTo(copies, caller, copier);
    const after = await this.changes.apply(caller, copier, (held, manager) => this.endCopier(manager, held, copies));
    return after !== undefined;
  }

  /** Returns the copier as it is afterwards. */
  async removeFollower(
    caller: Principal,
    copier: Copier,
    account: string,
    copies: Ending,
  ): Promise<CopierWithFollowers> {
    requireRightTo(copies, caller, copier);
    const after = await this.changes.apply(caller, copier, (held, manager) =>
      this.endFollower(manager, held, account, copies),
    );
    // The last follower of a deleted copier takes it along.
    return after ?? { ...copier, state: 'ending', followers: [] };
  }

  /** `held` is locked. */
  async endCopier(manager: EntityManager, held: CopierWithFollowers, copies: Ending): Promise<Changed> {
    await this.store.update(manager, held.id, { state: 'ending' });
    const deliveries = await this.end(manager, { ...held, state: 'ending' }, held.followers, copies);
    return { action: 'copier.delete', details: { copies }, deliveries };
  }

  /** `held` is locked. */
  async endFollower(
    manager: EntityManager,
    held: CopierWithFollowers,
    account: string,
    copies: Ending,
  ): Promise<Changed> {
    const ending: Follower = { ...requireFollower(held, account), state: 'ending' };
    await this.store.saveFollowers(manager, [ending]);
    const followers = held.followers.map((each) => (each.accountId === account ? ending : each));
    const deliveries = await this.end(manager, { ...held, followers }, [ending], copies);
    return { action: 'copier.follower_remove', details: { account, copies }, deliveries };
  }

  /** Deals with these followers' copies. Whatever is ending and has none left is deleted. */
  private async end(
    manager: EntityManager,
    held: CopierWithFollowers,
    followers: readonly Follower[],
    copies: Ending,
  ): Promise<Delivery[]> {
    const draft = new CopyDraft(await this.records.of(held, manager), Clock.nowMs());
    const accounts = copies === 'follow' ? [] : followers.map(({ accountId }) => accountId);
    const before = draft.positions;
    for (const position of before) draft.keep(accounts.reduce(withoutFollower, position));

    const ended = new Set<string>();
    for (const position of before) {
      const lanes = draft
        .linkedTo(position)
        .filter(
          ({ follower: { accountId }, link }) => accounts.includes(accountId) && !ended.has(accountId + link.tag),
        );
      const event = copies === 'close' && lanes.length > 0 && draft.log('ending', position, draft.nowMs);
      for (const { follower, link } of lanes) {
        ended.add(follower.accountId + link.tag);
        if (event) draft.state(event, follower, link);
        else
          await this.lanes.release(manager, follower.accountId, {
            ownerId: held.id,
            tag: link.tag,
            symbol: position.symbol,
          });
      }
    }
    await this.records.write(manager, draft);
    return draft.deliveries;
  }
}

function requireRightTo(copies: Ending, caller: Principal, copier: Copier): void {
  if (copies !== 'follow') requireFreeTrader(caller, copier, `${copies} the open copies`);
}
