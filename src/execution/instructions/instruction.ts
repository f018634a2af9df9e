/**
 * What an alert asks for, whichever format it came in. Deliveries store it, so a field never changes its meaning.
 * Every number is finite. Sizes, distances and parts are above 0, except where a comment allows 0.
 */
import type { PlaceableOrderType, Side } from '../../trading/vocabulary.js';

export const FORMATS = ['fillgate', 'pineconnector', 'traderspost'] as const;
export type Format = (typeof FORMATS)[number];

// prettier-ignore
export const ALERT_ACTIONS = [
  'open', 'reverse', 'close', 'close_all', 'cancel', 'modify', 'strategy', 'kill_switch',
] as const;
export type AlertAction = (typeof ALERT_ACTIONS)[number];

/** PineConnector's switch: `halt` stops a hook's entries, and `resume` allows them again. Neither has a delivery. */
export const SWITCH_ACTIONS = ['halt', 'resume'] as const;

export const LEVEL_UNITS = ['pips', 'points', 'price', 'percent'] as const;
export const SIZE_KINDS = ['lots', 'risk_percent', 'risk_amount'] as const;
/** What PineConnector's `risk=` can mean. */
export const LEGACY_SIZE_KINDS = [...SIZE_KINDS, 'margin_percent', 'lots_per_10000'] as const;
/** What PineConnector's `accfilter=` can be held against. */
export const ACCOUNT_FIGURES = ['balance', 'equity', 'free_margin', 'margin_level'] as const;

/** The longest that a hook or a message can let an entry wait. */
export const MAX_AGE_LIMIT_S = 3600;

/** A price, or a distance from the entry price. `distance` is in the symbol's own price units. */
export interface Level {
  unit: (typeof LEVEL_UNITS)[number] | 'distance';
  value: number;
  /** The message gave a bare number, and the unit is the hook's. */
  hookUnit?: true;
}

/** `part` is the percentage of the position to close there. */
export interface Rung extends Level {
  part: number;
}

/**
 * Only other formats have the kinds beyond `SIZE_KINDS`. `margin_percent` is the margin as a part of the balance, and
 * `lots_per_10000` is lots for each 10,000 of it. A `worth` is the position's full value, in money or as a part of the
 * equity. `position_percent` is a part of what the lane holds.
 */
export interface Size {
  kind: (typeof LEGACY_SIZE_KINDS)[number] | 'worth_amount' | 'worth_percent' | 'position_percent';
  value: number;
}

export interface Portion {
  kind: 'percent' | 'lots';
  value: number;
}

/** All in pips, unless `unit` gives another for `distance`. `step` and `start` can be 0. */
export interface Trailing {
  distance: number;
  unit?: 'percent' | 'distance';
  step?: number;
  start?: number;
}

/** Both in pips. `offset` can be 0. */
export interface BreakEven {
  trigger: number;
  offset?: number;
}

export interface PendingEntry {
  type: 'limit' | 'stop' | 'stop_limit';
  /** A distance counts from the market: against the trade for a limit, with it for a stop. */
  at: Level;
  /** The limit price of a `stop_limit`, which alone has one. */
  limit?: number;
  expires?: 'day' | 'gtc' | { afterS: number } | { atUtcMs: number };
}

export type Stance = 'long' | 'short' | 'flat';

/** A strategy's position after and before a fill, in its own contracts. A size is 0 only where its stance is flat. */
export interface StatedPosition {
  to: Stance;
  size?: number;
  from?: Stance;
  fromSize?: number;
}

interface Envelope {
  eventId?: string;
  sentAtMs?: number;
  sourceSeq?: number;
  src?: string;
  /** Account ids or targets' short names, as typed. */
  accounts?: string[];
  comment?: string;
  test?: true;
  tag?: string;
  /** It has no tag, and closes, cancels or changes under every tag. What it opens goes to the untagged lane. */
  anyTag?: true;
  /** Points; can be 0. */
  slippage?: number;
  /** The price on the sender's chart. It is recorded, and changes no trade. */
  signalPrice?: number;
  /** It cancels pending orders of this type only. No pending order is of the last two. */
  cancelType?: PendingEntry['type'] | 'market' | 'trailing_stop';
}

export interface Protection {
  sl?: Level;
  tp?: Level | Rung[];
  trailing?: Trailing;
  breakEven?: BreakEven;
}

interface Opening extends Envelope, Protection {
  /** TradingView's name, `EXCHANGE:TICKER` or a bare ticker, trimmed and in the case that it was typed in. */
  symbol: string;
  /** Left out, the target's own. A risk comes with an `sl`. */
  size?: Size;
  maxAgeS?: number;
  /** Nothing is opened while the spread is wider. */
  maxSpreadPips?: number;
  /** Nothing is opened unless the figure is above this. With no figure named, the lowest of those in money counts. */
  accountFilter?: { above: number; figure?: (typeof ACCOUNT_FIGURES)[number] };
  /** Why its size or levels could not be read. It then does its closing part, and opens nothing. */
  unreadable?: string;
}

export interface OpenMessage extends Opening {
  action: 'open';
  /** Left out, it adds to the side that its lane holds. Only other formats can ask for that. */
  side?: Side;
  entry?: PendingEntry;
  /** The lane's sides to close, and to cancel the orders of, before opening. Only other formats can ask for it. */
  first?: { close: Side[]; cancel: Side[] };
}

/** Cancels the lane's orders, closes the other side, then opens `side` unless the lane holds it already. */
export interface ReverseMessage extends Opening {
  action: 'reverse';
  side: Side;
  /** Only other formats can ask for these three: a pending order, */
  entry?: PendingEntry;
  /** to leave the lane's orders, */
  keepOrders?: true;
  /** and that `size` is a strategy's order in lots, which on a flip also covers the position that it closes. */
  includesClose?: true;
}

export interface StrategyMessage extends Opening {
  action: 'strategy';
  position: StatedPosition;
}

export interface CloseMessage extends Envelope {
  action: 'close';
  symbol: string;
  side?: Side;
  portion?: Portion;
  /** Also cancels the lane's orders. Only other formats can ask for it. */
  cancelOrders?: true;
  /** Its sender says that it still holds a position afterwards, so the lane is not left flat. */
  stillHolds?: true;
}

export interface CloseAllMessage extends Envelope {
  action: 'close_all';
  /** Also stops the hook's entries, as `halt` does. */
  halts?: true;
}

export interface SwitchMessage extends Envelope {
  action: (typeof SWITCH_ACTIONS)[number];
}

export interface CancelMessage extends Envelope {
  action: 'cancel';
  symbol?: string;
  side?: Side;
}

/** It names at least one thing to change. */
export interface ModifyMessage extends Envelope {
  action: 'modify';
  symbol: string;
  side?: Side;
  /** Moves the lane's pending orders: those of `type`, if it is given. It has `at` or `expires`. */
  entry?: Partial<PendingEntry>;
  sl?: Level | 'clear';
  tp?: Level | Rung[] | 'clear';
  trailing?: Trailing | 'clear';
  breakEven?: BreakEven | 'clear';
  /** Only other formats can ask for the rest: to touch only positions or one type of order, */
  only?: 'positions' | Exclude<PlaceableOrderType, Side>;
  /** to count a position's levels from the market rather than from its entry, */
  fromMarket?: true;
  /** that `tp` is a limit order to close or `sl` a stop order, which acts at once if the price has passed it, */
  limitExit?: true;
  stopExit?: true;
  /** and that the limit order is to stand beside earlier ones. */
  keepOrders?: true;
}

export interface KillSwitchMessage extends Envelope {
  action: 'kill_switch';
}

export type EntryMessage = OpenMessage | ReverseMessage | StrategyMessage;
export type Message =
  EntryMessage | CloseMessage | CloseAllMessage | CancelMessage | ModifyMessage | KillSwitchMessage | SwitchMessage;

/** What PineConnector's parameters mean on a hook. Its own EA keeps this in its settings. */
export interface LegacyUnits {
  risk?: (typeof LEGACY_SIZE_KINDS)[number];
  /** For `sl=` and `tp=`. */
  levels?: 'pips' | 'price' | 'percent';
  /** For `price=`. */
  entry?: 'pips' | 'price' | 'percent';
  accfilter?: (typeof ACCOUNT_FIGURES)[number];
  /** The percentage that `closelongpct` and `closeshortpct` close when they have no `pct=`. */
  pct?: number;
}

/** `problem` tells the trader what to change. It is ours: of the alert's own text it quotes only short, plain names. */
export type Reading = { message: Message } | { problem: string };

export function tickerOf(symbol: string): string {
  return symbol.slice(symbol.lastIndexOf(':') + 1).trim();
}

export function sideOfStance(stance: Stance): Side | undefined {
  return stance === 'flat' ? undefined : stance === 'long' ? 'buy' : 'sell';
}

/** Whether the size is worked out from the loss at the stop, and so needs one. */
export function isRisk({ kind }: { kind: string }): boolean {
  return kind === 'risk_percent' || kind === 'risk_amount';
}

/** Whether it can open or enlarge a position. */
export function mayEnter(message: Message): message is EntryMessage {
  if (message.action !== 'strategy') return message.action === 'open' || message.action === 'reverse';
  const { to, from, size, fromSize } = message.position;
  const reduces = from === to && size !== undefined && fromSize !== undefined && size <= fromSize;
  return to !== 'flat' && !reduces;
}

export function unreadableOf(message: Message): string | undefined {
  return 'unreadable' in message ? message.unreadable : undefined;
}

/** Whether it can do nothing else. Only such an alert may be turned away whole for its age or the quota. */
export function onlyEnters(message: Message): boolean {
  return message.action === 'open' && !message.first;
}
