/** What a copier copies, and how each follower trades it. It is stored as JSON, so a field never changes its meaning. */
import type { CopySizing } from '../execution/instructions/copy.js';
import type { PriceMoveLimit } from '../execution/instructions/price-move.js';
import { DEFAULT_MAX_LOTS } from '../execution/instructions/settings.js';
import type { Ticket } from '../trading/records.js';
import type { Side } from '../trading/vocabulary.js';

export const MAX_FOLLOWERS = 100;
/** In one workspace. */
export const MAX_COPIERS = 100;

/** Who opened a position: a source of Fillgate's, a person in MT5, or another program. A copy is never copied. */
export const ORIGINS = ['hand', 'expert', 'rest', 'mcp', 'cli', 'dashboard', 'hook', 'trigger'] as const;
export type Origin = (typeof ORIGINS)[number];

/** They decide what is opened. What has been copied is followed to its close, whatever they say by then. */
export interface CopyFilters {
  /** By the leader's name for them, with or without its suffix. */
  symbols?: string[];
  excludeSymbols?: string[];
  /** The leader's side. */
  side?: Side;
  magics?: Ticket[];
  sources?: Origin[];
}

export interface CopierRules {
  filters: CopyFilters;
  /** Counted from the leader's fill. */
  maxAgeS: number;
  /** Null for no limit. */
  maxMove: PriceMoveLimit | null;
}

export const DEFAULT_RULES: CopierRules = { filters: {}, maxAgeS: 30, maxMove: { unit: 'percent', value: 0.2 } };

export interface FollowerTerms {
  sizing: CopySizing;
  /** It trades the other side. The leader's stop loss is then its take profit, and the other way round. */
  reverse: boolean;
  /** Whether it takes the leader's stop loss and take profit. */
  copyLevels: boolean;
  /** For one entry. */
  maxLots: number;
}

export const DEFAULT_TERMS: FollowerTerms = {
  sizing: { mode: 'equity', multiplier: 1 },
  reverse: false,
  copyLevels: true,
  maxLots: DEFAULT_MAX_LOTS,
};

/** Why a follower waits for a person: its limits forbid copying in, its leader's copying out, or paper leads MT5. */
export const OBJECTIONS = ['copy_in', 'copy_out', 'paper_leader'] as const;
export type Objection = (typeof OBJECTIONS)[number];
