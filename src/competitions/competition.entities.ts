import { Entity, Index } from 'typeorm';
import type { Account } from '../accounts/account.entity.js';
import type { FeedSettings } from '../accounts/price-sources.service.js';
import {
  AmountColumn,
  CountColumn,
  FlagColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';
import type { Limits } from '../trading/limits.js';

export const RANKINGS = ['return', 'return_over_drawdown'] as const;
export const ENTRY_STATUSES = ['pending', 'admitted', 'disqualified'] as const;

/**
 * The workspace id of entrants' accounts. No such workspace exists, so it has no members and nobody can manage them.
 */
export const COMPETITIONS_WORKSPACE = `ws_${'competitions'.padEnd(26, '0')}`;

@Entity('competitions')
@Index('competitions_by_slug', ['slug'], { unique: true })
@Index('competitions_by_organiser', ['organiser'])
@Index('competitions_by_stage', ['stage'])
export class Competition {
  @PrimaryId() id!: string;
  @TextColumn(60) slug!: string;
  @TextColumn(80) title!: string;
  @TextColumn(1000) description!: string;
  /** A wallet's address, or a person's id. */
  @TextColumn(64) organiser!: string;
  /** `archived` is settled, with its accounts removed. */
  @TextColumn(16) stage!: 'draft' | 'published' | 'settled' | 'archived';
  /** Why an admin has hidden it. */
  @TextColumn(200, NULLABLE) flag!: string | null;
  @TimeColumn() startsAt!: Date;
  @TimeColumn() endsAt!: Date;
  @JsonColumn() symbols!: string[];
  @JsonColumn() limits!: Limits;
  @TextColumn(24) ranking!: (typeof RANKINGS)[number];
  @CountColumn() maxEntrants!: number;
  /** Entrants wait until an admin admits them. */
  @FlagColumn() vetted!: boolean;
  /** Null until it is funded. */
  @AmountColumn(NULLABLE) bankroll!: number | null;
  /**
   * Where the entrants' prices come from. The random walk's secret is never shown, since it would give future prices
   * away.
   */
  @JsonColumn() prices!: { walk: { secret: string } } | { feed: FeedSettings; source: Pick<Account, 'id' | 'driver'> };
  @TimeColumn() createdAt!: Date;
}

@Entity('competition_entries')
@Index('competition_entries_once', ['competitionId', 'entrant'], { unique: true })
@Index('competition_entries_by_entrant', ['entrant'])
export class CompetitionEntry {
  @PrimaryId() id!: string;
  @IdColumn() competitionId!: string;
  /** A wallet's address, or a credential's lasting id: one person can enter several agents. */
  @TextColumn(64) entrant!: string;
  @TextColumn(40) name!: string;
  @TextColumn(16) status!: (typeof ENTRY_STATUSES)[number];
  @IdColumn(NULLABLE) accountId!: string | null;
  @AmountColumn() equity!: number;
  @AmountColumn() peak!: number;
  /** The deepest fall from a peak, in percent. */
  @AmountColumn() drawdown!: number;
  /** UTC seconds and equity. */
  @JsonColumn() curve!: [number, number][];
  /** Its positions are closed, and its figures change no more. */
  @FlagColumn() final!: boolean;
  @TimeColumn() createdAt!: Date;
}
