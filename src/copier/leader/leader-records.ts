import { Injectable } from '@nestjs/common';
import { In, type EntityManager } from 'typeorm';
import { ExecutionService } from '../../execution/execution.service.js';
import { Database } from '../../platform/database/database.js';
import { groupBy } from '../../trading/group-by.js';
import { CopierStore, type CopierWithFollowers } from '../copier-store.js';
import { Copier, Follower } from '../copier.entity.js';
import type { CopyDraft, LeaderRecord } from './copy-draft.js';
import { CopyEvent } from './copy-event.entity.js';
import { StoredLeaderPosition } from './leader-position.entity.js';

const MAX_POSITIONS = 100_000;
/** Keeps one statement well below the size that MySQL takes. */
const DELIVERIES_PER_INSERT = 200;

/**
 * Reads and stores what copiers know of their leaders. A draft is stored only if its copier is as it was read, and
 * together with its deliveries. That is why a fill is copied once, however many workers see it.
 */
@Injectable()
export class LeaderRecords {
  constructor(
    private readonly db: Database,
    private readonly copiers: CopierStore,
    private readonly execution: ExecutionService,
  ) {}

  async ledBy(account: string): Promise<LeaderRecord[]> {
    return this.withPositions(await this.copiers.ledBy(account));
  }

  async of(copier: CopierWithFollowers, manager?: EntityManager): Promise<LeaderRecord> {
    const [record] = await this.withPositions([copier], manager);
    return record ?? { copier, positions: [] };
  }

  /** The record as it is now. Undefined if someone else has changed the copier since it was read: nothing is stored. */
  async commit(draft: CopyDraft): Promise<LeaderRecord | undefined> {
    if (draft.isEmpty) return { copier: draft.copier, positions: draft.positions };
    const record = await this.db.transaction((manager) => this.write(manager, draft));
    if (record) this.execution.wake(draft.deliveries);
    if (record && draft.finished.length > 0) this.copiers.announce(draft.copier);
    return record;
  }

  /** As part of a transaction. Wake the draft's deliveries after its commit. */
  async write(manager: EntityManager, draft: CopyDraft): Promise<LeaderRecord | undefined> {
    const { copier, events, deliveries, finished, caughtUp } = draft;
    const { id, revision } = copier;
    const changes = { revision: revision + 1, lastEventId: events.at(-1)?.id ?? copier.lastEventId };
    const table = this.db.table(Copier);
    if (!(await table.compareAndSetIn(manager, [table.writeOf(changes, { id, revision })]))) return undefined;

    await this.writePositions(manager, draft);
    await this.db.table(CopyEvent).insertAll(events, manager);
    for (let from = 0; from < deliveries.length; from += DELIVERIES_PER_INSERT)
      await this.execution.submit(deliveries.slice(from, from + DELIVERIES_PER_INSERT), manager);
    if (caughtUp.length > 0)
      await manager.update(Follower, { copierId: id, accountId: In(caughtUp) }, { copiesOpen: false });

    const followers = copier.followers.filter((follower) => !finished.includes(follower));
    if (copier.state === 'ending' && followers.length === 0) {
      await manager.delete(StoredLeaderPosition, { copierId: id });
      await this.copiers.delete(manager, copier);
    } else if (finished.length > 0) {
      const accounts = finished.map(({ accountId }) => accountId);
      await this.copiers.deleteFollowers(manager, id, accounts);
    }
    return { copier: { ...copier, ...changes, followers }, positions: draft.positions };
  }

  private async writePositions(manager: EntityManager, draft: CopyDraft): Promise<void> {
    const [copierId, ids] = [draft.copier.id, [...draft.touched]];
    if (ids.length === 0) return;
    await manager.query('DELETE FROM copier_positions WHERE copier_id = ? AND id IN (?)', [copierId, ids]);
    const rows = ids.flatMap((id) => draft.find(id) ?? []).map((position) => ({ copierId, id: position.id, position }));
    await this.db.table(StoredLeaderPosition).insertAll(rows, manager);
  }

  /** After the copiers, so that a change in between makes their revisions old, and never the positions. */
  private async withPositions(copiers: CopierWithFollowers[], manager?: EntityManager): Promise<LeaderRecord[]> {
    if (copiers.length === 0) return [];
    const rows = await this.db
      .table(StoredLeaderPosition)
      .select(`WHERE copier_id IN (?) LIMIT ${MAX_POSITIONS}`, [copiers.map(({ id }) => id)], manager);
    const byCopier = groupBy(rows, ({ copierId }) => copierId);
    return copiers.map((copier) => ({
      copier,
      positions: byCopier.get(copier.id)?.map(({ position }) => position) ?? [],
    }));
  }
}
