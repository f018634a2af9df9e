import { Entity, Index } from 'typeorm';
import {
  CountColumn,
  FlagColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  Sealed,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';
import type { AccountStatus, Driver, Mt5Settings } from '../protocol/account.js';
import type { PaperSettings } from '../protocol/paper.js';
import type { Limits, LossRecord, InFlightExposure } from '../trading/limits.js';

export const KILL_LOCKS = ['person', 'guard', 'until_reset'] as const;
export type KillLock = (typeof KILL_LOCKS)[number];

export const UNIQUE_NAMES = 'accounts_by_name';

@Entity('accounts')
@Index('accounts_once', ['brokerIdentity'], { unique: true })
@Index(UNIQUE_NAMES, ['workspaceId', 'nameKey'], { unique: true })
@Index('accounts_by_workspace', ['workspaceId'])
@Index('accounts_by_host', ['hostId'])
@Index('accounts_guarded', ['guarded'])
@Index('accounts_by_feed', ['priceSourceId'])
@Index('accounts_killed', ['killSince'])
export class Account {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @IdColumn() hostId!: string;
  @TextColumn(80) name!: string;
  /** The same for names that differ only in case or spacing. */
  @TextColumn(64) nameKey!: string;
  @TextColumn(16) driver!: Driver;
  @TextColumn(20) login!: string;
  @TextColumn(128) server!: string;
  @JsonColumn() settings!: PaperSettings | Mt5Settings;
  @Sealed('broker password') @TextColumn(800, NULLABLE) sealedPassword!: string | null;
  /** A hash of login and server. Its unique index keeps a broker's account from being connected twice. */
  @TextColumn(64, NULLABLE) brokerIdentity!: string | null;
  /** Kept so that a host's reboot does not try a refused password again: brokers lock accounts for that. */
  @TextColumn(16, NULLABLE) loginRefused!: AccountStatus | null;

  /** Whether its terminal should be running. Only the host knows whether it is. */
  @TextColumn(16) desired!: 'running' | 'stopped';
  /**
   * Raised by every start, stop and move. A host ignores a command with an older number, so a delayed one cannot undo a
   * later one.
   */
  @CountColumn() generation!: number;
  /** Until then a start, stop or restart is under way, and no other may begin. */
  @TimeColumn(NULLABLE) leaseUntil!: Date | null;

  /**
   * How often the kill switch has been engaged. An entry is sent only while this is what it was when the entry was
   * stored.
   */
  @CountColumn() killEpoch!: number;
  /** Null while the switch is off. */
  @TimeColumn(NULLABLE) killSince!: Date | null;
  /** The id of whoever engaged it. Null if several did. */
  @TextColumn(64, NULLABLE) killBy!: string | null;
  /** The slippage, in points, that the kill switch's closes accept. */
  @CountColumn(NULLABLE) killDeviation!: number | null;

  /**
   * Who locked the kill switch. Only a person can lift a locked switch, but `until_reset` also lifts itself with the
   * next trading day.
   */
  @TextColumn(16, NULLABLE) killLock!: KillLock | null;

  @JsonColumn(NULLABLE) limits!: Limits | null;
  /** Whether it has limits. An entry is then sent only with a `RiskClearance` from the guard. */
  @FlagColumn() guarded!: boolean;
  /** Raised whenever the limits change or a checked request is sent. A `RiskClearance` is valid for one value of it. */
  @CountColumn() guardTurn!: number;
  @JsonColumn({ ...NULLABLE, name: 'tally' }) inFlight!: InFlightExposure | null;
  @JsonColumn({ ...NULLABLE, name: 'loss_book' }) lossRecord!: LossRecord | null;

  /** The `PriceSource` of a paper account that follows another account's prices. */
  @IdColumn({ ...NULLABLE, name: 'feed_id' }) priceSourceId!: string | null;

  /** Set from a restore until `fillgate resume`. Meanwhile no entry is sent. */
  @TimeColumn(NULLABLE) heldSince!: Date | null;
  /**
   * A restore recovered some of its requests from a host's journal, which has only their keys' hashes. A key must then
   * be looked up by its hash too.
   */
  @FlagColumn() hasRecoveredKeys!: boolean;

  @TimeColumn() createdAt!: Date;
}
