/** The controls of the paper broker. */
import { z } from 'zod';

export const PaperSettings = z.object({
  balance: z.number().positive(),
  margin_mode: z.enum(['hedging', 'netting']),
  leverage: z.int().positive(),
  /** Account currency per lot, charged on the deal that opens it. */
  commission_per_lot: z.number().nonnegative().optional(),
  fifo_close: z.boolean().optional(),
  /** These four apply to every symbol. */
  execution: z.enum(['market', 'instant']).optional(),
  filling: z.enum(['fok', 'ioc']).optional(),
  stops_level: z.int().nonnegative().optional(),
  freeze_level: z.int().nonnegative().optional(),
  /** Added to every symbol's name, as in `EURUSDm`. */
  symbol_suffix: z.string().optional(),
  /** Tickets start above 2^53. */
  large_tickets: z.boolean().optional(),
});
export type PaperSettings = z.infer<typeof PaperSettings>;

/** Each is met by the next `count` sends, one fault to a send, in the order in which they were added. */
export const SEND_FAULTS = [
  'timeout_executed',
  'timeout_not_executed',
  'connection_executed',
  'connection_not_executed',
  'none_executed',
  'none_not_executed',
  'hang_executed',
  'hang_not_executed',
  'slow',
  'late_fill',
  'placed_then_filled',
  'placed_then_rejected',
  'zero_deal',
  'partial_fill',
  'several_deals',
  'requote',
  'reject',
  'lag_positions',
  'lag_orders',
  'lag_history_orders',
  'lag_deals',
  'lag_all',
] as const;

/** Each is met by the next `count` reads of its kind. */
export const READ_FAULTS = ['read_none', 'history_empty', 'zero_tick'] as const;

/** Each holds for `ms`, or without it until the faults are cleared. */
export const CONDITIONS = [
  'comment_cut',
  'comment_replaced',
  'comment_blank',
  'no_stops_on_entry',
  'market_closed',
  'clock_shift',
  'wrong_account',
  'algo_trading_off',
  'investor_login',
  'link_down',
  'frozen',
  'terminal_restart',
] as const;

export const FAULT_KINDS = [...SEND_FAULTS, ...READ_FAULTS, ...CONDITIONS] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export const PaperFault = z.object({
  kind: z.enum(FAULT_KINDS),
  count: z.int().positive(),
  ms: z.int().nonnegative().optional(),
});
export type PaperFault = z.infer<typeof PaperFault>;

export interface PaperState {
  /** How often `order_send` has reached the broker since the account was made, whatever came of it. */
  sends: number;
  /** Those still to be met or still holding. */
  faults: PaperFault[];
  heldPrices: { symbol: string; bid: number; ask: number }[];
}
