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

@Entity('accounts')
@Index('accounts_once', ['brokerIdentity'], { unique: true })
@Index('accounts_by_workspace', ['workspaceId'])
@Index('accounts_by_host', ['hostId'])
@Index('accounts_guarded', ['guarded'])
@Index('accounts_by_feed', ['feedId'])
@Index('accounts_killed', ['killSince'])
export class Account {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @IdColumn() hostId!: string;
  @TextColumn(80) name!: string;
  @TextColumn(16) driver!: Driver;
  @TextColumn(20) login!: string;
  @TextColumn(128) server!: string;
  @JsonColumn() settings!: PaperSettings | Mt5Settings;
  @Sealed('broker password') @TextColumn(800, NULLABLE) sealedPassword!: string | null;
  /** Stands for login and server. Being unique, it keeps a broker's account from being connected twice. */
  @TextColumn(64, NULLABLE) brokerIdentity!: string | null;
  /** Kept so that a host's reboot does not try a refused password again: brokers lock accounts for that. */
  @TextColumn(16, NULLABLE) loginRefused!: AccountStatus | null;

  /** What its terminal should be doing. What it is doing, only the host knows. */
  @TextColumn(16) desired!: 'running' | 'stopped';
  /** Counts starts and stops, so that a delayed one cannot undo a later one. */
  @CountColumn() generation!: number;
  /** Until then a start, stop or restart is under way, and no other may begin. */
  @TimeColumn(NULLABLE) leaseUntil!: Date | null;

  /** Counts engagements of the kill switch. It lives here so that handing an entry over reads it in the same step. */
  @CountColumn() killEpoch!: number;
  /** Null while the switch is off. */
  @TimeColumn(NULLABLE) killSince!: Date | null;
  /** The id of whoever engaged it. Null if several did. */
  @TextColumn(64, NULLABLE) killBy!: string | null;
  /** Points. */
  @CountColumn(NULLABLE) killDeviation!: number | null;

  /** Who locked the switch, which then only a person lifts. `until_reset` also lifts itself with the next day. */
  @TextColumn(16, NULLABLE) killLock!: KillLock | null;

  @JsonColumn(NULLABLE) limits!: Limits | null;
  /** Whether it has limits. An entry then goes out only with the guard's pass. */
  @FlagColumn() guarded!: boolean;
  /** Counts changes of the limits and hand-overs under them. A pass holds for one turn. */
  @CountColumn() guardTurn!: number;
  @JsonColumn({ ...NULLABLE, name: 'tally' }) inFlight!: InFlightExposure | null;
  @JsonColumn({ ...NULLABLE, name: 'loss_book' }) lossRecord!: LossRecord | null;

  /** For a paper account that follows another's prices. */
  @IdColumn(NULLABLE) feedId!: string | null;

  /** From a restore until `fillgate resume`. Meanwhile no entry is handed over. */
  @TimeColumn(NULLABLE) heldSince!: Date | null;
  /** Some of its requests came from a host's journal, so a key must be looked for by its hash too. */
  @FlagColumn() hasRecoveredKeys!: boolean;

  @TimeColumn() createdAt!: Date;
}
