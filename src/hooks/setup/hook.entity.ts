import { Entity, Index } from 'typeorm';
import type { PriceMoveLimit } from '../../execution/instructions/price-move.js';
import type { TradeSettings } from '../../execution/instructions/settings.js';
import {
  CountColumn,
  FlagColumn,
  IdColumn,
  JsonColumn,
  LongJsonColumn,
  NULLABLE,
  PrimaryId,
  Sealed,
  TextColumn,
  TimeColumn,
} from '../../platform/database/columns.js';
import type { Format, LegacyUnits } from '../messages/message.js';

/** An account that trades a hook's alerts. */
export interface Target {
  account: string;
  shortName: string | null;
  enabled: boolean;
  settings: TradeSettings;
}

export interface SecretMaker {
  /** The credential's kind and id. */
  by: string;
  atMs: number;
  /** The hash of the `retry_key` of the rotation. */
  claim?: string;
}

/** A URL that takes alerts, and the accounts that trade them. It is one row, so that one lock covers all of its settings. */
@Entity('hooks')
@Index('hooks_by_workspace', ['workspaceId'])
@Index('hooks_once', ['claim'], { unique: true })
export class Hook {
  @PrimaryId() id!: string;
  @IdColumn() workspaceId!: string;
  @TextColumn(80) name!: string;
  /** `halted` is set by an alert and stops entries; `paused` is set by a caller and stops all. A deleted hook stays, for its log. */
  @TextColumn(16) status!: 'active' | 'halted' | 'paused' | 'deleted';
  /** Why it opens nothing until a person rotates or keeps its URL. Apart from `status`, so that no resume ends it. */
  @TextColumn(500, NULLABLE) suspension!: string | null;
  @CountColumn() revision!: number;

  @CountColumn() maxAgeS!: number;
  @JsonColumn(NULLABLE) maxMove!: PriceMoveLimit | null;
  @CountColumn() repeatWindowS!: number;
  /** Entries a minute. */
  @CountColumn() quota!: number;
  @FlagColumn() tvIpsOnly!: boolean;
  @FlagColumn() notify!: boolean;
  @TextColumn(16) format!: Format;
  @JsonColumn() units!: LegacyUnits;
  @LongJsonColumn() targets!: Target[];

  /** Both are null once it is deleted. */
  @TextColumn(64, NULLABLE) secretHash!: string | null;
  @Sealed('URL') @TextColumn(800, NULLABLE) sealedSecret!: string | null;
  /** Who made the last few secrets, the current one's maker first. */
  @JsonColumn() secretMakers!: SecretMaker[];

  /** The hashes of the `retry_key` that made it, and of what was asked under that key. */
  @TextColumn(64, NULLABLE) claim!: string | null;
  @TextColumn(64, NULLABLE) digest!: string | null;

  @TimeColumn() createdAt!: Date;
  @TimeColumn() updatedAt!: Date;
}
