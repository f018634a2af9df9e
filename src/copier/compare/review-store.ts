import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { Database } from '../../platform/database/database.js';
import { firstIdAt } from '../../platform/ids.js';
import { Review } from './review.entity.js';

/** For this long a repeat is told what became of the orders. Afterwards it is refused. */
const KEPT_MS = 86_400_000;
const DELETED_AT_ONCE = 20;

@Injectable()
export class ReviewStore {
  constructor(
    private readonly db: Database,
    private readonly deliveries: DeliveryLog,
  ) {}

  async find(copier: string, id: string, manager?: EntityManager): Promise<Review | undefined> {
    const where = `WHERE id = ? AND copier_id = ? ${manager ? 'FOR UPDATE' : ''}`;
    return (await this.db.table(Review).select(where, [id, copier], manager))[0];
  }

  /** Each new one clears out some old ones, so that they need no round of their own on an idle gateway. */
  async insert(review: Review): Promise<void> {
    const old = await this.db.query<{ id: string }>(
      `SELECT id FROM copier_reviews WHERE id < ? ORDER BY id LIMIT ${DELETED_AT_ONCE}`,
      [firstIdAt('rvw', new Date(Clock.nowMs() - KEPT_MS))],
    );
    const ids = old.map(({ id }) => id);
    if (ids.length > 0) {
      await this.deleteDryRuns(ids);
      await this.db.query('DELETE FROM copier_reviews WHERE id IN (?)', [ids]);
    }
    await this.db.table(Review).insert(review);
  }

  async save({ id, ...fields }: Review, manager = this.db.manager): Promise<void> {
    const table = this.db.table(Review);
    await table.compareAndSetIn(manager, [table.writeOf(fields, { id })]);
  }

  deleteDryRuns(reviews: readonly string[]): Promise<void> {
    return this.deliveries.delete(reviews, this.db.manager);
  }
}
