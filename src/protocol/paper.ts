/** The controls of the paper broker. */
import { z } from 'zod';
import type { Ticket } from '../trading/records.js';
import { SIDES } from '../trading/vocabulary.js';

/** What the paper broker lists, unless an account follows another. */
export const PAPER_SYMBOLS = [
  'EURUSD',
  'GBPUSD',
  'USDJPY',
  'USDCHF',
  'EURGBP',
  'EURJPY',
  'XAUUSD',
  'US500',
  'BTCUSD',
] as const;

export const MAX_FEED_SYMBOLS = 20;

/** What a paper account copies of a symbol that it follows. */
export const RelayedSymbol = z.object({
  name: z.string(),
  description: z.string(),
  currency_base: z.string(),
  currency_profit: z.string(),
  currency_margin: z.string(),
  digits: z.int(),
  point: z.number().positive(),
  tick_size: z.number().positive(),
  contract_size: z.number().positive(),
  volume_min: z.number(),
  volume_max: z.number(),
  volume_step: z.number().positive(),
  stops_level: z.int(),
});
export type RelayedSymbol = z.infer<typeof RelayedSymbol>;

export const RelayedQuote = z.object({
  symbol: z.string(),
  bid: z.number().positive(),
  ask: z.number().positive(),
  /** The account currency that one unit of the symbol's profit currency is worth. */
  rate: z.number().positive(),
});
export type RelayedQuote = z.infer<typeof RelayedQuote>;

export const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday'] as const;

export const PAPER_CURRENCIES = ['USD', 'EUR', 'GBP'] as const;

export const PaperSettings = z.object({
  balance: z.number().positive(),
  currency: z.enum(PAPER_CURRENCIES).optional(),
  margin_mode: z.enum(['hedging', 'netting']),
  leverage: z.int().positive(),
  /** Account currency per lot, charged on the deal that opens it. */
  commission_per_lot: z.number().nonnegative().optional(),
  /** Account currency per lot and night. A cost is negative. */
  swap_long: z.number().optional(),
  swap_short: z.number().optional(),
  swap_triple_day: z.enum(WEEKDAYS).optional(),
  fifo_close: z.boolean().optional(),
  /** These four apply to every symbol. */
  execution: z.enum(['market', 'instant']).optional(),
  filling: z.enum(['fok', 'ioc']).optional(),
  stops_level: z.int().nonnegative().optional(),
  freeze_level: z.int().nonnegative().optional(),
  /** Added to every symbol's name, as in `EURUSDm`. */
  symbol_suffix: z.string().optional(),
  /** Multiplies every symbol's contract size. */
  contract_scale: z.number().positive().optional(),
  /** Tickets start above 2^53. */
  large_tickets: z.boolean().optional(),
  /** Its symbols and currency are another account's, and its prices come by `paperQuotes`. */
  feed: z
    .object({ id: z.string(), currency: z.string(), symbols: z.array(RelayedSymbol).max(MAX_FEED_SYMBOLS) })
    .optional(),
  /** Its prices are a walk that only the secret foretells, and stand still from `untilS` (UTC) on. */
  walk: z.object({ secret: z.string(), untilS: z.int() }).optional(),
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

/** `balance` is a deposit or a withdrawal. The other two change the credit. */
export const TRANSFER_KINDS = ['balance', 'bonus', 'credit'] as const;

export const PaperTransfer = z.object({ kind: z.enum(TRANSFER_KINDS), amount: z.number() });
export type PaperTransfer = z.infer<typeof PaperTransfer>;

const levels = { sl: z.number().optional(), tp: z.number().optional() };

export const MANUAL_TYPES = [...SIDES, 'buy_limit', 'sell_limit', 'buy_stop', 'sell_stop'] as const;

/** What a person does in MT5 itself. */
export const ManualTrade = z.discriminatedUnion('action', [
  z.object({
    action: z.literal('open'),
    symbol: z.string(),
    type: z.enum(MANUAL_TYPES),
    volume: z.number(),
    price: z.number().optional(),
    /** With one, it is an expert advisor's trade. */
    magic: z.string().optional(),
    ...levels,
  }),
  z.object({ action: z.literal('modify'), order: z.string(), price: z.number().optional(), ...levels }),
  z.object({ action: z.literal('cancel'), order: z.string() }),
  z.object({ action: z.literal('close'), position: z.string(), volume: z.number().optional() }),
  z.object({ action: z.literal('levels'), position: z.string(), ...levels }),
]);
export type ManualTrade = z.infer<typeof ManualTrade>;

/** A change of levels makes neither an order nor a deal. */
export type ManualResult = Record<'position' | 'order' | 'deal', Ticket>;

export interface PaperState {
  /** How often `order_send` has reached the broker since the account was made, whatever came of it. */
  sends: number;
  /** Those still to be met or still holding. */
  faults: PaperFault[];
  heldPrices: { symbol: string; bid: number; ask: number }[];
}
