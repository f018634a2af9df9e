/**
 * MetaTrader 5's enumerations, by name. Unless a comment says otherwise, a name's index in its list is MT5's number
 * for it, so the lists must keep their order.
 */

export const SIDES = ['buy', 'sell'] as const;
export type Side = (typeof SIDES)[number];

export const PLACEABLE_ORDER_TYPES = [
  'buy',
  'sell',
  'buy_limit',
  'sell_limit',
  'buy_stop',
  'sell_stop',
  'buy_stop_limit',
  'sell_stop_limit',
] as const;
export type PlaceableOrderType = (typeof PLACEABLE_ORDER_TYPES)[number];

export const ORDER_TYPES = [...PLACEABLE_ORDER_TYPES, 'close_by'] as const;
export type OrderType = (typeof ORDER_TYPES)[number];

/** Not numbered by index: MT5's numbers have gaps. */
export const ACTIONS = ['deal', 'pending', 'sltp', 'modify', 'remove', 'close_by'] as const;
export type Action = (typeof ACTIONS)[number];

export const FILLINGS = ['fok', 'ioc', 'return', 'boc'] as const;
export type Filling = (typeof FILLINGS)[number];

export const TIME_TYPES = ['gtc', 'day', 'specified', 'specified_day'] as const;
export type TimeType = (typeof TIME_TYPES)[number];

export const ORDER_STATES = [
  'started',
  'placed',
  'canceled',
  'partial',
  'filled',
  'rejected',
  'expired',
  'request_add',
  'request_modify',
  'request_cancel',
] as const;
export type OrderState = (typeof ORDER_STATES)[number];

export const DEAL_TYPES = [
  'buy',
  'sell',
  'balance',
  'credit',
  'charge',
  'correction',
  'bonus',
  'commission',
  'commission_daily',
  'commission_monthly',
  'commission_agent_daily',
  'commission_agent_monthly',
  'interest',
  'buy_canceled',
  'sell_canceled',
  'dividend',
  'dividend_franked',
  'tax',
  'commission_agent',
  'so_compensation',
  'so_compensation_credit',
] as const;
export type DealType = (typeof DEAL_TYPES)[number];

export const DEAL_ENTRIES = ['in', 'out', 'inout', 'out_by'] as const;
export type DealEntry = (typeof DEAL_ENTRIES)[number];

/** `expert` marks trades made through the API, ours included. `other` stands for every number from 7 up. */
export const REASONS = ['client', 'mobile', 'web', 'expert', 'sl', 'tp', 'so', 'other'] as const;
export type Reason = (typeof REASONS)[number];
export const BY_HAND: readonly Reason[] = ['client', 'mobile', 'web'];

/** `exchange` accounts net their positions too. */
export const MARGIN_MODES = ['netting', 'exchange', 'hedging'] as const;
export type MarginMode = (typeof MARGIN_MODES)[number];

export const ACCOUNT_MODES = ['demo', 'contest', 'real'] as const;
export type AccountMode = (typeof ACCOUNT_MODES)[number];

export const TRADING_MODES = ['disabled', 'long_only', 'short_only', 'close_only', 'full'] as const;

export function isTradable({ trade_mode }: { trade_mode: number }): boolean {
  return TRADING_MODES[trade_mode] !== 'disabled';
}

export const EXECUTIONS = ['request', 'instant', 'market', 'exchange'] as const;

/** The bits of a symbol's `filling_mode`, lowest first. `return` has none. */
export const SYMBOL_FILLINGS = ['fok', 'ioc', 'boc'] as const;

/** The bits of a symbol's `order_mode`, lowest first. */
export const SYMBOL_ORDERS = ['market', 'limit', 'stop', 'stop_limit', 'sl', 'tp', 'close_by'] as const;

/** Not numbered by index. */
// prettier-ignore
export const TIMEFRAMES = [
  'M1', 'M2', 'M3', 'M4', 'M5', 'M6', 'M10', 'M12', 'M15', 'M20', 'M30',
  'H1', 'H2', 'H3', 'H4', 'H6', 'H8', 'H12', 'D1', 'W1', 'MN1',
] as const;
export type Timeframe = (typeof TIMEFRAMES)[number];

/** The names whose bits are set, for `filling_mode`, `order_mode` and `expiration_mode`. */
export function namesInMask<Name>(mask: number, bits: readonly Name[]): Name[] {
  return bits.filter((_, bit) => (mask & (1 << bit)) !== 0);
}

export function isMarketType(type: OrderType | null): type is Side {
  return type === 'buy' || type === 'sell';
}

export function isStopLimitType(type: OrderType | null): boolean {
  return type === 'buy_stop_limit' || type === 'sell_stop_limit';
}

export function needsExpiration(typeTime: TimeType): boolean {
  return typeTime === 'specified' || typeTime === 'specified_day';
}

export function sideOf(type: OrderType): Side {
  return type.startsWith('buy') ? 'buy' : 'sell';
}

export function opposite(side: Side): Side {
  return side === 'buy' ? 'sell' : 'buy';
}

/** The deals that change the credit and leave the balance. The last takes credit back after a stop-out. */
export const CREDIT_DEALS: readonly (DealType | null)[] = ['credit', 'bonus', 'so_compensation_credit'];

/** Money that was moved, not made. With `so_compensation` a broker makes a negative balance good. */
export const TRANSFERS: readonly (DealType | null)[] = ['balance', 'correction', 'so_compensation', ...CREDIT_DEALS];

/** A model may read our messages, so a broker's name for a symbol goes into one only if it is a single short word. */
export const isPlainName = (symbol: string) => /^[\w.#&+!@$:/()-]{1,32}$/.test(symbol);
export const plainName = (symbol: string) => (isPlainName(symbol) ? symbol : 'the symbol');

/** The limits that close an account to entries for a time. */
export const WINDOW_RULES = ['news', 'blackouts', 'trading_hours', 'flatten_before_weekend'] as const;
export type WindowRule = (typeof WINDOW_RULES)[number];
