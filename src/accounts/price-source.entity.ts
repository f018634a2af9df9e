import { Entity } from 'typeorm';
import { IdColumn, JsonColumn, NULLABLE, PrimaryId, TimeColumn } from '../platform/database/columns.js';
import { RelayedQuote } from '../protocol/paper.js';

/** One account's prices, relayed to the paper accounts that name this feed. */
@Entity('feeds')
export class PriceSource {
  @PrimaryId() id!: string;
  @IdColumn() sourceId!: string;
  @JsonColumn() symbols!: string[];
  /** From then on its prices stand still, at `lastQuotes`. */
  @TimeColumn(NULLABLE) endsAt!: Date | null;
  @JsonColumn(NULLABLE) lastQuotes!: RelayedQuote[] | null;
}
