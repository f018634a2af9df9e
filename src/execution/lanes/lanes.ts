/** What hooks own on one account. It is stored as JSON, so a field never changes its meaning. */
import type { Ticket } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';
import type { BreakEven, Message, PendingEntry, Trailing } from '../instructions/instruction.js';
import type { Firing } from '../instructions/firing.js';
import type { Instruction } from './assignment.js';

/** Lanes and holdings together, on one account. */
export const MAX_BOOK_SIZE = 1000;

export interface Book {
  lanes: Lane[];
  marks: Mark[];
  orderTotals?: OrderTotal[];
  nettedOff?: NettedOff[];
}

export const EMPTY_BOOK: Book = { lanes: [], marks: [] };

export interface LaneName {
  hook: string;
  /** Empty for the untagged lane. */
  tag: string;
  /** The broker's. */
  symbol: string;
}

export interface Lane extends LaneName {
  /** What its alerts called the symbol, so that an exit finds it after a map has changed. */
  chartNames: string[];
  pipSize: number;
  /** Oldest first. */
  holdings: Holding[];
  strategy?: StrategyMemory;
}

/** One entry of a lane and what became of it. It is written before the entry is sent, so that no fill goes unowned. */
export interface Holding {
  /** Its request's. */
  key: string;
  firing: Firing;
  madeAtMs: number;
  side: Side;
  pending: boolean;
  /** Of a pending order. Without it, only the order itself tells. */
  orderType?: PendingEntry['type'];
  /** As asked for, until the fill is known. */
  lots: number;
  order?: Ticket;
  /** Of the position that it opened or, on a netting account, added to. */
  identifier?: Ticket;
  /** What others were last seen to hold in that netted position. It protects their lots while history trails. */
  othersLots?: number;
  management: Management;
  /** Since when it has been in none of the terminal's lists, with no proof that it is gone. */
  missingSinceMs?: number;
  /** The exits that found no trace of it. Those deliveries are taken up again if it shows. */
  closedBy?: string[];
  /** The delivery that sent it without levels and then found no trace of it. That sets them if it shows. */
  protectedBy?: string;
}

/** Null removes what an earlier holding of the same netted position set. */
export interface Management {
  trailing?: Trailing | null;
  breakEven?: BreakEven | null;
  ladder?: Ladder | null;
}

export interface Ladder {
  /** The delivery that set it. */
  id: string;
  /** Those that Fillgate closes: all but the one that is the broker's take-profit. `part` is a percentage. */
  rungs: { price: number; part: number }[];
}

/** The position that a strategy last stated. It outlives the holdings, which tells that they were closed from outside. */
export interface StrategyMemory {
  firing: Firing;
  side: Side;
  contracts: number;
  /** The opening fill. A pair, since a quotient would not be exact. */
  ratio: { lots: number; contracts: number };
}

/** The position that a TradersPost strategy's orders add up to, in its own quantities. */
export interface OrderTotal {
  hook: string;
  ticker: string;
  side: Side;
  quantity: number;
  /** The quantity of its last order, if that was a flip. */
  flippedBy?: number;
}

/** An `open` that closed some of its lane's opposite position, on a netting account. */
export interface NettedOff {
  job: Instruction;
  /** Of the entry's request. */
  key: string;
  side: Side;
  /** What the lane held on the other side, and the last alert that had opened any of it. */
  oldLots: number;
  oldFiring: Firing;
}

/** The last alert of its kind that was applied to some lanes. Null stands for all. */
export interface Mark {
  hook: string;
  tag: string | null;
  ticker: string | null;
  kind: 'entry' | 'close' | 'cancel' | 'modify';
  side: Side | null;
  /** A close of a `portion`. */
  partial?: true;
  /** A cancel of one type of order. */
  orderType?: Message['cancelType'];
  firing: Firing;
}

export function isSameLane(a: LaneName, b: LaneName): boolean {
  return a.hook === b.hook && a.tag === b.tag && a.symbol === b.symbol;
}

export function isOpen({ holdings }: Lane): boolean {
  return holdings.length > 0;
}

export function holdingsOf({ lanes }: Book): Holding[] {
  return lanes.flatMap((lane) => lane.holdings);
}

/** Adds the lane or replaces it. One that has nothing left to remember is dropped. */
export function withLane(book: Book, lane: Lane): Book {
  const known = book.lanes.some((other) => isSameLane(other, lane));
  const lanes = known ? book.lanes.map((other) => (isSameLane(other, lane) ? lane : other)) : [...book.lanes, lane];
  return { ...book, lanes: lanes.filter(({ holdings, strategy }) => holdings.length > 0 || strategy) };
}

export function withHoldings(book: Book, keys: readonly string[], change: (holding: Holding) => Holding): Book {
  if (keys.length === 0) return book;
  const changed = (holding: Holding) => (keys.includes(holding.key) ? change(holding) : holding);
  return { ...book, lanes: book.lanes.map((lane) => ({ ...lane, holdings: lane.holdings.map(changed) })) };
}

export function managementOf(holdings: readonly Holding[]): Management {
  return holdings.reduce<Management>((earlier, { management }) => ({ ...earlier, ...management }), {});
}

export function isManaged({ trailing, breakEven, ladder }: Management): boolean {
  return Boolean(trailing ?? breakEven ?? ladder);
}
