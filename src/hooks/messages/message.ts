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

export const LEVEL_UNITS = ['pips', 'points', 'price', 'percent'] as const;
export const SIZE_KINDS = ['lots', 'risk_percent', 'risk_amount'] as const;

/** The longest that a hook or a message can let an entry wait. */
export const MAX_AGE_LIMIT_S = 3600;

/** A price, or a distance from the entry price. `distance` is in the symbol's own price units. */
export interface Level {
  unit: (typeof LEVEL_UNITS)[number] | 'distance';
  value: number;
}

/** `part` is the percentage of the position to close there. */
export interface Rung extends Level {
  part: number;
}

export interface Size {
  kind: (typeof SIZE_KINDS)[number];
  value: number;
}

export interface Portion {
  kind: 'percent' | 'lots';
  value: number;
}

/** All in pips. `step` and `start` can be 0. */
export interface Trailing {
  distance: number;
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
  /** Points; can be 0. */
  slippage?: number;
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
  /** Only other formats can ask for it. */
  entry?: PendingEntry;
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
}

export interface CloseAllMessage extends Envelope {
  action: 'close_all';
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
  /** Only other formats can ask for these two: to touch only positions or one type of order, */
  only?: 'positions' | Exclude<PlaceableOrderType, Side>;
  /** and to count a position's levels from the market rather than from its entry. */
  fromMarket?: true;
}

export interface KillSwitchMessage extends Envelope {
  action: 'kill_switch';
}

export type EntryMessage = OpenMessage | ReverseMessage | StrategyMessage;
export type Message = EntryMessage | CloseMessage | CloseAllMessage | CancelMessage | ModifyMessage | KillSwitchMessage;

/** What PineConnector's `risk=`, `sl=`, `tp=` and `price=` mean on a hook. Its own EA keeps this in its settings. */
export interface LegacyUnits {
  risk?: Size['kind'];
  /** For `sl=` and `tp=`. */
  levels?: 'pips' | 'price' | 'percent';
  /** For `price=`. */
  entry?: 'pips' | 'price' | 'percent';
}

/** `problem` tells the trader what to change. It is ours: of the alert's own text it quotes only short, plain names. */
export type Reading = { message: Message } | { problem: string };

export function tickerOf(symbol: string): string {
  return symbol.slice(symbol.lastIndexOf(':') + 1).trim();
}

export function sideOfStance(stance: Stance): Side | undefined {
  return stance === 'flat' ? undefined : stance === 'long' ? 'buy' : 'sell';
}

/** Whether it can open or enlarge a position. */
export function mayEnter(message: Message): message is EntryMessage {
  if (message.action !== 'strategy') return message.action === 'open' || message.action === 'reverse';
  const { to, from, size, fromSize } = message.position;
  const reduces = from === to && size !== undefined && fromSize !== undefined && size <= fromSize;
  return to !== 'flat' && !reduces;
}

/** Whether it can do nothing else. Only such an alert may be turned away whole for its age or the quota. */
export function onlyEnters(message: Message): boolean {
  return message.action === 'open' && !message.first;
}
