import { Column, Entity, Index } from 'typeorm';
import {
  CountColumn,
  ExactColumn,
  IdColumn,
  JsonColumn,
  NULLABLE,
  PrimaryId,
  TextColumn,
  TimeColumn,
} from '../../platform/database/columns.js';
import type { Actor } from '../../platform/principal.js';
import type { PositionMark, Refusal } from '../../protocol/send.js';
import type { Exposure } from '../../trading/exposure.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { Breach } from '../../trading/limits.js';
import type { Ticket, TradeRequest, TradeResult } from '../../trading/records.js';
import type { Levels } from '../../trading/stops.js';
import type { Source } from '../../trading/tag.js';
import type { OrderType, Side } from '../../trading/vocabulary.js';
import type { Repair } from './repair.js';
import type { Stage } from './stages.js';

/** What the broker's records hold of a request. Zeros where they hold nothing. */
export interface Evidence {
  order: Ticket;
  deal: Ticket;
  position: Ticket;
  volume: number;
  price: number;
}

/** Why a request was not sent: the host's reason, or one of the gateway's own. */
export type NotSentReason =
  | Refusal
  | 'symbol_busy'
  | 'position_changed'
  | 'voided'
  | 'order_pulled'
  | 'entries_held'
  | 'declined'
  | 'credential_revoked'
  | 'not_approved';

/**
 * Advice on a rejection, from the symbol's rules and price at the time. It is stored, so that a replay says the same.
 */
interface Advised {
  advice?: string;
}

type RequestResult =
  | ({ kind: 'answer'; position: Ticket } & TradeResult & Advised)
  | ({ kind: 'evidence' } & Evidence)
  | { kind: 'refusal'; reason: NotSentReason }
  | ({ kind: 'breach' } & Breach & Advised)
  | { kind: 'by_hand'; settledBy: string; reason: string };

/** The order as a person is asked to approve it. */
export interface Approval {
  url: string;
  side: Side;
  lots: number;
  /** Left out for a market order. */
  entry?: number;
  sl: number;
  /** The price when it was asked for. */
  quote: number;
  /** For a change: the order or the position as it stood then. */
  before?: { type: OrderType; price: number; stoplimit: number } & Levels;
}

export const SETTLEMENTS = ['evidence', 'presumed', 'operator'] as const;

/** A trade request: one intent, which leads to at most one `order_send`. */
@Entity('trade_requests')
@Index('trade_requests_by_key', ['accountId', 'idempotencyKey'], { unique: true })
@Index('trade_requests_one_close', ['accountId', 'claim'], { unique: true })
@Index('trade_requests_by_stage', ['stage', 'accountId'])
@Index('trade_requests_by_account', ['accountId', 'id'])
@Index('trade_requests_by_symbol', ['accountId', 'symbol', 'id'])
@Index('trade_requests_by_order', ['accountId', 'orderTicket'])
@Index('trade_requests_by_workspace', ['workspaceId', 'id'])
@Index('trade_requests_by_actor', ['actorId', 'id'])
@Index('trade_requests_counted', ['actorId', 'exposure', 'countsUntil'])
@Index('trade_requests_to_follow', ['followAt'])
@Index('trade_requests_to_repair', ['repairing', 'accountId'])
export class StoredRequest {
  @PrimaryId() id!: string;
  @IdColumn() accountId!: string;
  @IdColumn() workspaceId!: string;
  @IdColumn() hostId!: string;
  @ExactColumn(128, NULLABLE) idempotencyKey!: string | null;
  /** Tells a retry from another trade under the same key. */
  @TextColumn(64) fingerprint!: string;
  /** `journal` is for a request that was recovered from a host's journal and has no tag that names its source. */
  @TextColumn(16) source!: Source | 'journal';
  @TextColumn(16) actorKind!: Actor['kind'];
  @TextColumn(64) actorId!: string;

  @JsonColumn() intent!: TradeIntent;
  @ExactColumn(256) symbol!: string;
  @TextColumn(8) exposure!: Exposure;
  /** The account's `killEpoch` when the request was stored. An entry is not sent once that has changed. */
  @CountColumn() epoch!: number;
  @TextColumn(16) stage!: Stage;
  @JsonColumn(NULLABLE) approval!: Approval | null;
  /**
   * For a close: the identifier of its position. The unique index on it keeps two closes of one position from being
   * stored together. It is cleared once the close is settled and shows in the positions, or when a close of the whole
   * position takes over.
   */
  @TextColumn(20, NULLABLE) claim!: Ticket | null;

  /** The ids of the host's journal and of the host's run that it was handed to. */
  @TextColumn(64, NULLABLE) journal!: string | null;
  @TextColumn(64, NULLABLE) boot!: string | null;
  @JsonColumn(NULLABLE) sent!: TradeRequest | null;
  @JsonColumn(NULLABLE) positionBefore!: PositionMark | null;
  @TextColumn(20, NULLABLE) orderTicket!: Ticket | null;
  @JsonColumn(NULLABLE) result!: RequestResult | null;
  @TextColumn(16, NULLABLE) settlement!: (typeof SETTLEMENTS)[number] | null;
  /** Orders without a tag that may be this request's. Only a person can tell. */
  @JsonColumn(NULLABLE) candidates!: Ticket[] | null;

  @TimeColumn() createdAt!: Date;
  /** A close that follows an unclear one is not sent before this. */
  @TimeColumn(NULLABLE) notBefore!: Date | null;
  /** It is not sent after this. */
  @TimeColumn() expiresAt!: Date;
  @TimeColumn(NULLABLE) handedAt!: Date | null;
  @TimeColumn(NULLABLE) settledAt!: Date | null;
  /** When to look at the broker's records next; null when there is nothing to look for. */
  @TimeColumn(NULLABLE) followAt!: Date | null;
  /** Since when every search of the broker's records has succeeded and found no trace of it. */
  @TimeColumn(NULLABLE) absentSince!: Date | null;
  /**
   * Set once a budget in money has found that nothing of it is open any more. After this it cannot bear on that budget,
   * not even through the day's loss.
   */
  @TimeColumn(NULLABLE) countsUntil!: Date | null;

  @JsonColumn(NULLABLE) repair!: Repair | null;
  /** The repair is due, and not finished. */
  @Column('boolean', { default: false }) repairing!: boolean;

  /** The id of the last statement that moved it together with other requests. Only `StageWriter` reads it. */
  @TextColumn(36, NULLABLE) groupWrite?: string | null;
}
