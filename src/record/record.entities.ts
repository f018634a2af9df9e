import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import {
  AmountColumn,
  CountColumn,
  FlagColumn,
  IdColumn,
  JsonColumn,
  LongJsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../platform/database/columns.js';
import { MAX_NOTE_LENGTH } from '../trades/instruction.entities.js';
import type { BrokerClock } from '../trading/broker-time.js';
import type { Deal, Ticket } from '../trading/records.js';
import type { DealFacts, Effect, Fill } from './fill.js';
import type { MoneyKind } from './money-kind.js';
import type { Origin } from './origin.js';
import type { FillQuality } from './pairing/fill-quality.js';
import type { TradeFigures, TradeMemory } from './pairing/trade-figures.js';
import type { PackedDay } from './performance/packed-day.js';
import type { TradeSource } from './strategy.js';

export interface Discrepancy {
  /** The broker's balance less the record's. */
  balance: number;
  /** How many positions have other lots at the broker than in the record. */
  positions: number;
}

export interface Unexplained extends Discrepancy {
  /** The whole history has been searched in vain, so no process does that again. */
  isFinal: boolean;
}

/** How far an account's history has been recorded. It lets the record be read while the terminal is away. */
@Entity('account_records')
export class AccountRecord {
  @PrimaryId() accountId!: string;
  /** Every change of the account's trades is a compare-and-set on this, since any process may record them. */
  @CountColumn() revision!: number;
  @TextColumn(16) currency!: string;
  @CountColumn() currencyDigits!: number;
  @TextColumn(8) money!: MoneyKind;
  /** Null until it has been measured. */
  @JsonColumn(NULLABLE) clock!: BrokerClock | null;
  /** The time of the latest deal, in the broker's seconds. */
  @AmountColumn() latestS!: number;
  /** The history has once been read to its end. */
  @FlagColumn() complete!: boolean;
  /** Some fills have `timeAssumed`. */
  @FlagColumn() timeAssumed!: boolean;
  /** What the recorded deals add up to, which should be the broker's balance. */
  @AmountColumn() booked!: number;
  /** How the record differs from the broker, once a search has failed to mend that. */
  @JsonColumn(NULLABLE) unexplained!: Unexplained | null;
  /** Deals that came while a request was unresolved, and that may yet turn out to be its own. */
  @JsonColumn() unclaimed!: Ticket[];
}

@Entity('trades')
@Index('trades_in_order', ['accountId', 'place'])
@Index('trades_by_symbol', ['accountId', 'symbolKey', 'place'])
@Index('trades_by_source', ['accountId', 'source', 'place'])
@Index('trades_by_strategy', ['accountId', 'strategy', 'place'])
@Index('trades_by_source_symbol', ['accountId', 'source', 'symbolKey', 'place'])
@Index('trades_by_strategy_symbol', ['accountId', 'strategy', 'symbolKey', 'place'])
@Index('trades_by_position', ['accountId', 'positionId', 'reversedBy'])
export class StoredTrade implements TradeMemory {
  @PrimaryId() id!: string;
  @IdColumn() accountId!: string;
  @IdColumn() place!: string;
  @TextColumn(20) positionId!: Ticket;
  /** The deal that reversed it. A strategy that always reverses has thousands of trades under one position. */
  @Column('bigint', { unsigned: true, nullable: true }) reversedBy!: Ticket | null;
  /** In capitals. */
  @TextColumn(64) symbolKey!: string;
  @TextColumn(16) source!: TradeSource;
  @TextColumn(64) strategy!: string;
  @TimeColumn() openedAt!: Date;
  @TimeColumn(NULLABLE) closedAt!: Date | null;
  @JsonColumn() figures!: TradeFigures;
  @AmountColumn(NULLABLE) seenStop!: number | null;
  @AmountColumn(NULLABLE) lotValue!: number | null;
}

@Entity('fills')
@Index('fills_by_trade', ['tradeId'])
@Index('fills_by_time', ['accountId', 'at'])
export class StoredFill implements Fill {
  @PrimaryId() accountId!: string;
  @PrimaryColumn('bigint', { unsigned: true }) ticket!: Ticket;
  @PrimaryColumn('varchar', { length: 8 }) effect!: Effect;
  /** Null for a transfer, and for a charge on the account as a whole. */
  @IdColumn(NULLABLE) tradeId!: string | null;
  /** It left its trade flat. */
  @FlagColumn() ends!: boolean;
  @TimeColumn() at!: Date;
  @FlagColumn() timeAssumed!: boolean;
  @AmountColumn() lots!: number;
  @AmountColumn() profit!: number;
  @AmountColumn() commission!: number;
  @AmountColumn() swap!: number;
  @AmountColumn() fee!: number;
  @JsonColumn() deal!: Deal;
  @JsonColumn() facts!: DealFacts;
  @JsonColumn(NULLABLE) quality!: FillQuality | null;
}

/** A day's fills again, packed into a row or a few, since reading a year of them row by row would take seconds. */
@Entity('result_days')
export class ResultDay implements PackedDay {
  @PrimaryId() accountId!: string;
  /** Days since 1970, in UTC. */
  @PrimaryColumn('int') day!: number;
  /** The UTC second of its first fill. */
  @PrimaryColumn('int', { unsigned: true }) fromS!: number;
  @CountColumn() fillCount!: number;
  @LongJsonColumn() headings!: string[];
  @Column('mediumblob') numbers!: Buffer;
}

/** A pending order can fill long after its request has been deleted. */
@Entity('order_origins')
export class OrderOrigin {
  @PrimaryId() accountId!: string;
  @PrimaryColumn('varchar', { length: 20 }) ticket!: Ticket;
  @JsonColumn() origin!: Origin;
  @TimeColumn() keptAt!: Date;
}

@Entity('trade_notes')
@Index('trade_notes_by_trade', ['accountId', 'tradeId'])
export class TradeNote {
  @PrimaryId() id!: string;
  @IdColumn() accountId!: string;
  @IdColumn() tradeId!: string;
  @TextColumn(64) authorId!: string;
  @TextColumn(MAX_NOTE_LENGTH) text!: string;
}

export const RECORD_ENTITIES = [StoredFill, StoredTrade, ResultDay, OrderOrigin, TradeNote, AccountRecord];
