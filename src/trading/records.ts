/**
 * What a terminal reports, under MT5's own field names so that its manual applies.
 * Volumes are lots. Every time is the broker's wall clock written as epoch time: `*_msc` in milliseconds, the rest in
 * seconds, 0 when unset. A nullable enumeration is null for a number that MT5 added after this list was made.
 */
import type {
  AccountMode,
  Action,
  DealEntry,
  DealType,
  Filling,
  MarginMode,
  OrderState,
  OrderType,
  Reason,
  Side,
  TimeType,
  WindowRule,
} from './vocabulary.js';

/** A 64-bit ticket, login or magic number in decimal digits: a JavaScript number would round it. */
export type Ticket = string;
export const NO_TICKET: Ticket = '0';

export function compareTickets(a: Ticket, b: Ticket): number {
  return Number(BigInt(a) - BigInt(b));
}

export interface AccountInfo {
  login: Ticket;
  server: string;
  company: string;
  currency: string;
  currency_digits: number;
  leverage: number;
  margin_mode: MarginMode | null;
  trade_mode: AccountMode | null;
  /** The terminal, the account and algo trading all permit trading. */
  trade_allowed: boolean;
  /** A symbol's positions must be closed oldest first. */
  fifo_close: boolean;
  balance: number;
  credit: number;
  equity: number;
  margin: number;
  margin_free: number;
}

export interface Position {
  /** Changes on a netting reversal and when the broker reopens the position. */
  ticket: Ticket;
  /** Never changes; `position_id` in history. */
  identifier: Ticket;
  symbol: string;
  type: Side;
  volume: number;
  price_open: number;
  price_current: number;
  sl: number;
  tp: number;
  profit: number;
  swap: number;
  magic: Ticket;
  comment: string;
  time_msc: number;
  time_update_msc: number;
}

/** A working order or one from history. */
export interface Order {
  ticket: Ticket;
  symbol: string;
  type: OrderType | null;
  state: OrderState | null;
  reason: Reason;
  volume_initial: number;
  /** The part that has not filled. */
  volume_current: number;
  price_open: number;
  price_stoplimit: number;
  sl: number;
  tp: number;
  type_time: TimeType;
  time_expiration: number;
  magic: Ticket;
  comment: string;
  position_id: Ticket;
  position_by_id: Ticket;
  time_setup_msc: number;
  time_done_msc: number;
}

/** With `pulled` it is not at the broker: Fillgate has taken it off for a closed window, and will place it again. */
export interface PendingOrder extends Order {
  pulled?: { by: WindowRule; untilMs: number };
}

export interface Deal {
  ticket: Ticket;
  order: Ticket;
  position_id: Ticket;
  symbol: string;
  type: DealType | null;
  entry: DealEntry;
  reason: Reason;
  volume: number;
  price: number;
  profit: number;
  commission: number;
  swap: number;
  fee: number;
  magic: Ticket;
  comment: string;
  time_msc: number;
}

export interface SymbolSpec {
  name: string;
  description: string;
  path: string;
  in_market_watch: boolean;
  currency_base: string;
  currency_profit: string;
  currency_margin: string;
  digits: number;
  point: number;
  /** The price grid. It can be coarser than `point`. */
  tick_size: number;
  /** Account currency per tick and lot, for a gain; `tick_value_loss` for a loss. 0 when it is not known. */
  tick_value: number;
  tick_value_loss: number;
  contract_size: number;
  volume_min: number;
  volume_max: number;
  volume_step: number;
  /** Points. */
  stops_level: number;
  /** Points. */
  freeze_level: number;
  /** MT5's raw numbers: indexes into TRADING_MODES and EXECUTIONS, and its `trade_calc_mode`. */
  trade_mode: number;
  execution_mode: number;
  calc_mode: number;
  /** MT5's raw bit masks: see `namesInMask`. */
  filling_mode: number;
  order_mode: number;
  expiration_mode: number;
}

export interface Tick {
  bid: number;
  ask: number;
  last: number;
  volume: number;
  flags: number;
  time_msc: number;
}

export interface Candle {
  time: number;
  open: number;
  high: number;
  low: number;
  close: number;
  tick_volume: number;
  /** Points. */
  spread: number;
}

/** The argument of `order_send`, with every field present. */
export interface TradeRequest {
  action: Action;
  symbol: string;
  type: OrderType;
  volume: number;
  price: number;
  stoplimit: number;
  sl: number;
  tp: number;
  deviation: number;
  type_filling: Filling;
  type_time: TimeType;
  expiration: number;
  order: Ticket;
  position: Ticket;
  position_by: Ticket;
  magic: Ticket;
  comment: string;
}

/** MT5's zero values. */
export const BLANK_REQUEST: Readonly<TradeRequest> = {
  action: 'deal',
  symbol: '',
  type: 'buy',
  volume: 0,
  price: 0,
  stoplimit: 0,
  sl: 0,
  tp: 0,
  deviation: 0,
  type_filling: 'fok',
  type_time: 'gtc',
  expiration: 0,
  order: NO_TICKET,
  position: NO_TICKET,
  position_by: NO_TICKET,
  magic: NO_TICKET,
  comment: '',
};

/** The answer of `order_send`. `deal` and `price` can be 0 on a real fill. */
export interface TradeResult {
  retcode: number;
  comment: string;
  order: Ticket;
  deal: Ticket;
  volume: number;
  price: number;
  bid: number;
  ask: number;
  retcode_external: number;
}

/** The answer of `order_check`, whose success is retcode 0. Money fields describe the account after the trade. */
export interface CheckResult {
  retcode: number;
  comment: string;
  balance: number;
  equity: number;
  profit: number;
  margin: number;
  margin_free: number;
  margin_level: number;
}

/** The price at which an order of this side deals. */
export function dealingPrice(side: Side, quote: Pick<Tick, 'bid' | 'ask'>): number {
  return side === 'buy' ? quote.ask : quote.bid;
}
