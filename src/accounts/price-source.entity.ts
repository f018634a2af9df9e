import { Entity } from 'typeorm';
import { IdColumn, JsonColumn, NULLABLE, PrimaryId, TimeColumn } from '../platform/database/columns.js';
import type { RelayedQuote } from '../protocol/paper.js';

/** An account whose prices paper accounts follow. They name this row in their `priceSourceId`. */
@Entity('feeds')
export class PriceSource {
  @PrimaryId() id!: string;
  @IdColumn() sourceId!: string;
  @JsonColumn() symbols!: string[];
  /** From this time on the followers' prices stay at `lastQuotes`. */
  @TimeColumn(NULLABLE) endsAt!: Date | null;
  @JsonColumn(NULLABLE) lastQuotes!: RelayedQuote[] | null;
}
