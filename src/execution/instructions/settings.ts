import type { SIZE_KINDS } from '../../trading/sizing.js';

export const DEFAULT_MAX_LOTS = 10;

/** How one account trades an owner's instructions. */
export interface TradeSettings {
  /** For an instruction that states none. `default` is the symbol's minimum. */
  size?: { kind: (typeof SIZE_KINDS)[number]; value: number } | { kind: 'default' };
  /** Scales every size, the instruction's own too, and a `portion` in lots. */
  multiplier?: number;
  /** For one entry. */
  maxLots?: number;
  lotsPerContract?: number;
  /** Decimal digits. */
  magic?: string;
  /** Points. */
  slippage?: number;
  /** The only symbols to open, by TradingView's name or ticker, or by the broker's name. */
  symbols?: string[];
}
