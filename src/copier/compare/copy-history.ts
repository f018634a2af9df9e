import { Injectable } from '@nestjs/common';
import { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { Database } from '../../platform/database/database.js';
import { groupBy } from '../../trading/group-by.js';
import { CopyEvent } from '../leader/copy-event.entity.js';
import type { BriefDelivery } from './standing.js';

const MAX_EVENTS = 2000;
const MAX_DELIVERIES = 5000;
const MAX_BRIEF = 20_000;
const BRIEF =
  'SELECT instruction_id AS instructionId, account_id AS accountId, tag, state, reason, message FROM deliveries';

/** Reads a copier's events and their deliveries. Where there are too many, the oldest are left out. */
@Injectable()
export class CopyHistory {
  constructor(private readonly db: Database) {}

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
    if (events.length === 0) return new Map();
    const deliveries = await this.db.table(Delivery).select(
      `FORCE INDEX (deliveries_by_instruction) WHERE instruction_id IN (?) AND account_id = COALESCE(?, account_id)
       ORDER BY instruction_id DESC, id DESC LIMIT ${MAX_DELIVERIES}`,
      [events.map(({ id }) => id), account ?? null],
    );
    return groupBy(deliveries.toReversed(), ({ instructionId }) => instructionId);
  }

  async briefly(events: readonly Pick<CopyEvent, 'id'>[], accounts: readonly string[]): Promise<BriefDelivery[]> {
    if (events.length === 0 || accounts.length === 0) return [];
    return this.db.query(
      `${BRIEF} FORCE INDEX (deliveries_by_instruction) WHERE instruction_id IN (?) AND account_id IN (?)
       ORDER BY instruction_id DESC LIMIT ${MAX_BRIEF}`,
      [events.map(({ id }) => id), accounts],
    );
  }

  /** Without those of previews. */
  unfinished(copier: string): Promise<BriefDelivery[]> {
    return this.db.query(
      `${BRIEF} FORCE INDEX (deliveries_by_state) WHERE owner_id = ? AND state IN ('queued', 'running', 'unknown')
       AND JSON_EXTRACT(job, '$.dry') IS NULL LIMIT ${MAX_BRIEF}`,
      [copier],
    );
  }
}
