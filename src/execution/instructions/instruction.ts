/**
 * What a source of trades asks to be done on an account. Deliveries store it, so a field never changes its meaning.
 * Every number is finite. Sizes, distances and parts are above 0, except where a comment allows 0.
 */
import type { BreakEven, Trailing } from '../../trading/exit-rules.js';
import type { Level, Rung } from '../../trading/levels.js';
import type { Ticket } from '../../trading/records.js';
import type { Size } from '../../trading/sizing.js';
import type { PlaceableOrderType, Side } from '../../trading/vocabulary.js';
import type { CopySizing, FollowedPosition, LeaderFill } from './copy.js';
import type { PriceMoveLimit } from './price-move.js';

/** Those that a person, a program or an alert can ask for. Only a copier gives `copy`. */
// prettier-ignore
export const INSTRUCTION_ACTIONS = [
  'open', 'reverse', 'close', 'close_all', 'cancel', 'modify', 'strategy', 'kill_switch',
] as const;
export type InstructionAction = (typeof INSTRUCTION_ACTIONS)[number];

/** What an `accountFilter` can be held against. */
export const ACCOUNT_FIGURES = ['balance', 'equity', 'free_margin', 'margin_level'] as const;

/** The longest that an entry can be allowed to wait. */
export const MAX_AGE_LIMIT_S = 3600;
export const MAX_EXPIRY_S = 366 * 86_400;
export const MAX_LOTS = 1_000_000;
export const MAX_LEVEL_PERCENT = 10_000;
/** No price, distance or size lies outside these, and decimal arithmetic slows down far beyond them. */
export const SMALLEST_NUMBER = 1e-12;
export const LARGEST_NUMBER = 1e15;
export const TAG = /^[\w-]{1,16}$/;

export interface Portion {
  kind: 'percent' | 'lots';
  value: number;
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

export interface InstructionBase {
  /** The sender's own name for it. By this it is known again after a restore has lost its first delivery. */
  eventId?: string;
  comment?: string;
  tag?: string;
  /** It has no tag, and closes, cancels or changes under every tag. What it opens goes to the untagged lane. */
  anyTag?: true;
  /** Points; can be 0. */
  slippage?: number;
  /** The price on the sender's chart. Slippage is measured from it, and so is a job's `maxMove`. */
  signalPrice?: number;
  /** It cancels pending orders of this type only. With `market` or `trailing_stop` it cancels none, as MT5 has no such orders. */
  cancelType?: PendingEntry['type'] | 'market' | 'trailing_stop';
}

export interface Protection {
  sl?: Level;
  tp?: Level<'r'> | Rung<'r'>[];
  trailing?: Trailing<'r'>;
  breakEven?: BreakEven<'r'>;
  /** When to close the position, whatever its price. */
  closeAtMs?: number;
}

interface Opening extends InstructionBase, Protection {
  /** TradingView's name, `EXCHANGE:TICKER` or a bare ticker, trimmed and in the case that it was typed in. */
  symbol: string;
  /** Left out, the size in the settings. A risk comes with an `sl`. */
  size?: Size;
  maxAgeS?: number;
  /** Nothing is opened while the spread is wider. */
  maxSpreadPips?: number;
  /** Nothing is opened unless the figure is above this. With no figure named, the lowest of those in money counts. */
  accountFilter?: { above: number; figure?: (typeof ACCOUNT_FIGURES)[number] };
  /** Why its size or levels could not be read. It then does its closing part, and opens nothing. */
  unreadable?: string;
}

export interface OpenInstruction extends Opening {
  action: 'open';
  /** Left out, it adds to the side that its lane holds. */
  side?: Side;
  entry?: PendingEntry;
  /** The lane's sides to close, and to cancel the orders of, before opening. */
  first?: { close: Side[]; cancel: Side[] };
}

/** Cancels the lane's orders, closes the other side, then opens `side` unless the lane holds it already. */
export interface ReverseInstruction extends Opening {
  action: 'reverse';
  side: Side;
  entry?: PendingEntry;
  /** The lane's orders are not cancelled. */
  keepOrders?: true;
  /** `size` is a strategy's order in lots, which on a flip also covers the position that it closes. */
  includesClose?: true;
}

export interface StrategyInstruction extends Opening {
  action: 'strategy';
  position: StatedPosition;
}

/** Says what a leader holds now. The lane closes down to its share of that, and then opens its share of the `fill`. */
export interface CopyInstruction extends Opening {
  action: 'copy';
  /** As the leader's broker names it. */
  symbol: string;
  tag: string;
  /** All of the leader's positions that the lane follows. With none, it closes whatever it holds. */
  positions: FollowedPosition[];
  fill?: LeaderFill;
  sizing: CopySizing;
  maxMove?: PriceMoveLimit;
}

export interface CloseInstruction extends InstructionBase {
  action: 'close';
  symbol: string;
  side?: Side;
  portion?: Portion;
  /** Also cancels the lane's orders. */
  cancelOrders?: true;
  /** Its sender says that it still holds a position afterwards, so the lane is not left flat. */
  stillHolds?: true;
}

interface CloseAllInstruction extends InstructionBase {
  action: 'close_all';
  /** Its owner is to open nothing more. That is for the owner to carry out. */
  halts?: true;
}

interface CancelInstruction extends InstructionBase {
  action: 'cancel';
  symbol?: string;
  side?: Side;
}

/** It names at least one thing to change. */
export interface ModifyInstruction extends InstructionBase {
  action: 'modify';
  /** Left out, every symbol. */
  symbol?: string;
  /** On the whole account: only the positions with these identifiers, and no order. */
  positions?: Ticket[];
  side?: Side;
  /** Moves the lane's pending orders: those of `type`, if it is given. It has `at` or `expires`. */
  entry?: Partial<PendingEntry>;
  sl?: Level | 'clear';
  tp?: Level<'r'> | Rung<'r'>[] | 'clear';
  trailing?: Trailing<'r'> | 'clear';
  breakEven?: BreakEven<'r'> | 'clear';
  closeAtMs?: number | 'clear';
  /** A copier's: these levels are to be as its leader's positions have them, as far as the lane has copied those. */
  follows?: { positions: FollowedPosition[]; levels: ('sl' | 'tp')[] };
  /** It touches only positions, or only one type of order. */
  only?: 'positions' | Exclude<PlaceableOrderType, Side>;
  /** A position's levels count from the market rather than from its entry. */
  fromMarket?: true;
  /** `tp` stands for a limit order to close, which acts at once if the price has passed it. */
  limitExit?: true;
  /** `sl` stands for a stop order to close, which does the same. */
  stopExit?: true;
  /** The `limitExit` is to stand beside earlier ones, rather than replace them. */
  keepOrders?: true;
}

interface KillSwitchInstruction extends InstructionBase {
  action: 'kill_switch';
}

export type EntryInstruction = OpenInstruction | ReverseInstruction | StrategyInstruction;
export type Instruction =
  | EntryInstruction
  | CloseInstruction
  | CloseAllInstruction
  | CancelInstruction
  | ModifyInstruction
  | KillSwitchInstruction;

/** What a delivery can carry out, and those of them that can open something. */
export type Deliverable = Instruction | CopyInstruction;
export type DeliverableEntry = EntryInstruction | CopyInstruction;

export function sideOfStance(stance: Stance): Side | undefined {
  return stance === 'flat' ? undefined : stance === 'long' ? 'buy' : 'sell';
}

/** Whether it can open or enlarge a position. */
export function mayEnter(asked: { action: string; position?: StatedPosition }): asked is EntryInstruction {
  if (!asked.position) return asked.action === 'open' || asked.action === 'reverse';
  const { to, from, size, fromSize } = asked.position;
  const reduces = from === to && size !== undefined && fromSize !== undefined && size <= fromSize;
  return to !== 'flat' && !reduces;
}

export function hasEntry(instruction: Deliverable): instruction is DeliverableEntry {
  return instruction.action === 'copy' || mayEnter(instruction);
}

/** Whether it can do nothing but open. Only then may it be refused whole, since an exit must always go ahead. */
export function onlyEnters({ action, first }: { action: string; first?: object }): boolean {
  return action === 'open' && !first;
}
