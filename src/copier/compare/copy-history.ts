import { Injectable } from '@nestjs/common';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { Database } from '../../platform/database/database.js';
import { groupBy } from '../../trading/group-by.js';
import { CopyEvent } from '../leader/copy-event.entity.js';

const MAX_EVENTS = 2000;

/** Reads a copier's events and their deliveries. Where there are too many, the oldest are left out. */
@Injectable()
export class CopyHistory {
  constructor(
    private readonly db: Database,
    private readonly deliveries: DeliveryLog,
  ) {}

  /** Newest first, and without the events that only repeat an earlier one. */
  page(copier: string, before: string | undefined, count: number): Promise<CopyEvent[]> {
    return this.db.table(CopyEvent).select(
      `FORCE INDEX (copier_events_by_copier) WHERE copier_id = ? AND id < ?
       AND JSON_EXTRACT(facts, '$.afterWait') IS NULL ORDER BY id DESC LIMIT ?`,
      [copier, before ?? 'z', count],
    );
  }

  /** By position, oldest first: its entries and its end. */
  async ofPositions(copier: string, positions: readonly string[]): Promise<Map<string, CopyEvent[]>> {
    if (positions.length === 0) return new Map();
    const events = await this.db.table(CopyEvent).select(
      `FORCE INDEX (copier_events_by_position) WHERE copier_id = ? AND position_id IN (?)
       AND kind IN ('open', 'add', 'align', 'close') ORDER BY id DESC LIMIT ${MAX_EVENTS}`,
      [copier, [...new Set(positions)]],
    );
    return groupBy(events.toReversed(), ({ positionId }) => positionId);
  }

  /** By event. */
  async deliveriesOf(events: readonly Pick<CopyEvent, 'id'>[], account?: string): Promise<Map<string, Delivery[]>> {
    const ids = events.map(({ id }) => id);
    return groupBy(await this.deliveries.latestOf(ids, account), ({ instructionId }) => instructionId);
  }
}
