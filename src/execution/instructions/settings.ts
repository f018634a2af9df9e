import type { SIZE_KINDS } from './instruction.js';

export const DEFAULT_MAX_LOTS = 10;

/** How one account trades a hook's alerts. */
export interface TargetSettings {
  /** For an alert that states none. `default` is the symbol's minimum. */
  size?: { kind: (typeof SIZE_KINDS)[number]; value: number } | { kind: 'default' };
  /** Scales every size, the alert's own too, and a `portion` in lots. */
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

export interface Target {
  account: string;
  shortName: string | null;
  enabled: boolean;
  settings: TargetSettings;
}
