/** The parts of a `copy` instruction, which tells a follower what its leader holds. Deliveries store them. */
import type { SymbolSpec } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';

export const SIZING_MODES = ['equity', 'balance', 'lots', 'fixed', 'risk'] as const;

/** `multiplier` scales the size. With `fixed` it is the lots of each copy, and with `risk` the percent at risk. */
export interface CopySizing {
  mode: (typeof SIZING_MODES)[number];
  multiplier: number;
}

/** One of the leader's positions, as a follower is to hold it: a reversing follower gets the other side. */
export interface FollowedPosition {
  /** Never used again once it has closed. A netted position that turns round gets a new one. */
  id: string;
  side: Side;
  /** The leader's lots. */
  lots: number;
  /** Prices, for a new copy. 0 is none. */
  sl: number;
  tp: number;
}

/** What a copy is sized from. The money is the leader's, as it was before the fill. */
export interface LeaderFigures {
  currency: string;
  balance: number;
  equity: number;
  spec: Pick<SymbolSpec, 'contract_size' | 'currency_profit' | 'tick_size' | 'tick_value'>;
}

/** Lots that the leader has opened, and that the follower is to open its share of. */
export interface LeaderFill {
  /** The `id` of one of the instruction's positions. */
  position: string;
  /** The leader's own side, lots and price. */
  side: Side;
  lots: number;
  price: number;
  leader: LeaderFigures;
  /** It is a further part of an order that has filled in part. A `fixed` or `risk` copy takes one size for each order. */
  continues?: true;
  /** It is no new trade: someone has asked for what the follower lacks of the position. `price` is the leader's now. */
  topUp?: true;
}
