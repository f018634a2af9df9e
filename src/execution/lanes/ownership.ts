/** Which owner holds which positions and orders on one account. It is stored as JSON, so a field never changes its meaning. */
import type { Ticket } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';
import type { Firing } from '../instructions/firing.js';
import type { Instruction, PendingEntry } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import type { Owner } from '../instructions/owner.js';
import type { CopyMemory } from './copy-memory.js';

/** Lanes and holdings together, on one account. */
export const MAX_OWNED = 1000;

export interface Ownership {
  lanes: Lane[];
  marks: Mark[];
  orderTotals?: OrderTotal[];
  nettedOff?: NettedOff[];
  /** Apart from their lanes, since a follower must remember a copy that it has closed. */
  copies?: CopyMemory[];
}

export const NOTHING_OWNED: Ownership = { lanes: [], marks: [] };

/** A lane is what one owner holds under one tag on one symbol. */
export interface LaneName {
  owner: Owner;
  /** Empty for the untagged lane. */
  tag: string;
  /** The broker's name for it. */
  symbol: string;
}

export interface Lane extends LaneName {
  /** What its instructions called the symbol, so that an exit finds it after a map has changed. */
  chartNames: string[];
  /** 0 in a `wholeAccount` lane on a symbol that no owner holds. */
  pipSize: number;
  /** Oldest first. */
  holdings: Holding[];
  strategy?: StrategyMemory;
  /** Only one delivery knows of it. It is never stored with the account's lanes. */
  detached?: true;
  /** It stands for all that the account holds on the symbol, so it has the whole of a netted position. */
  wholeAccount?: true;
}

/** One entry of a lane and what became of it. It is written before the entry is sent, so that no fill goes unowned. */
export interface Holding {
  /** The idempotency key of the entry, which also identifies the holding. */
  key: string;
  firing: Firing;
  madeAtMs: number;
  side: Side;
  pending: boolean;
  /** The type of a pending order. Where it is missing, the type is read from the order itself. */
  orderType?: PendingEntry['type'];
  /** As asked for, until the fill is known. */
  lots: number;
  order?: Ticket;
  /** The identifier of the position that it opened or, on a netting account, added to. */
  identifier?: Ticket;
  /** What others were last seen to hold in that netted position. It protects their lots while history trails. */
  othersLots?: number;
  /** In a `wholeAccount` lane, what no owner opened. Its `key` is its ticket, or until it has one the id of its request. */
  unowned?: true;

  /** Since when it has been in none of the terminal's lists, with no proof that it is gone. */
  missingSinceMs?: number;
  /** The deliveries that were to close it and could not find it. They run again if it shows up. */
  closedBy?: string[];
  /** The delivery that sent it without levels and then could not find it. It runs again to set them if it shows up. */
  protectedBy?: string;
}

/** The position that a strategy last stated. If it is there without holdings, they were closed from outside. */
export interface StrategyMemory {
  firing: Firing;
  side: Side;
  contracts: number;
  /** The lots and contracts of the opening fill. A pair, since a quotient would not be exact. */
  ratio: { lots: number; contracts: number };
}

/** The position that a strategy's orders add up to, in its own quantities. */
export interface OrderTotal {
  ownerId: string;
  ticker: string;
  side: Side;
  quantity: number;
  /** The quantity of its last order, if that was a flip. */
  flippedBy?: number;
}

/** An `open` that closed some of its lane's opposite position, on a netting account. */
export interface NettedOff {
  job: DeliveryJob;
  /** The idempotency key of the entry. */
  key: string;
  side: Side;
  /** What the lane held on the other side, and the last instruction that had opened any of it. */
  oldLots: number;
  oldFiring: Firing;
}

/** The last instruction of its kind on some lanes. Older ones that arrive late are held against it. Null means all. */
export interface Mark {
  ownerId: string;
  tag: string | null;
  ticker: string | null;
  kind: 'entry' | 'close' | 'cancel' | 'modify';
  side: Side | null;
  /** An exit of the whole account, which holds against every owner's entries. */
  everyOwner?: true;
  /** A close of a `portion`. */
  partial?: true;
  /** A cancel of one type of order. */
  orderType?: Instruction['cancelType'];
  firing: Firing;
}

export function isSameLane(a: LaneName, b: LaneName): boolean {
  return a.owner.id === b.owner.id && a.tag === b.tag && a.symbol === b.symbol;
}

export function isOpen({ holdings }: Lane): boolean {
  return holdings.length > 0;
}

export function holdingsOf({ lanes }: Ownership): Holding[] {
  return lanes.flatMap((lane) => lane.holdings);
}

/** Adds the lane or replaces it. One that has nothing left to remember is dropped. */
export function withLane(ownership: Ownership, lane: Lane): Ownership {
  const known = ownership.lanes.some((other) => isSameLane(other, lane));
  const lanes = known
    ? ownership.lanes.map((other) => (isSameLane(other, lane) ? lane : other))
    : [...ownership.lanes, lane];
  return { ...ownership, lanes: lanes.filter(({ holdings, strategy }) => holdings.length > 0 || strategy) };
}

export function copyOf({ copies = [] }: Ownership, ownerId: string, tag: string): CopyMemory | undefined {
  return copies.find((copy) => copy.ownerId === ownerId && copy.tag === tag);
}

/** A full list gives up its oldest memory of a lane that holds nothing. */
export function withCopy(ownership: Ownership, memory: CopyMemory): Ownership {
  const { copies = [] } = ownership;
  const known = copyOf(ownership, memory.ownerId, memory.tag);
  if (known) return { ...ownership, copies: copies.map((copy) => (copy === known ? memory : copy)) };
  const dropped = copies.length >= MAX_OWNED && copies.find(({ shares }) => shares.every(({ lots }) => lots === 0));
  return { ...ownership, copies: [...copies.filter((copy) => copy !== dropped), memory] };
}

/** Without a `tag`, forgets all of the owner's. */
export function withoutCopy(ownership: Ownership, ownerId: string, tag?: string): Ownership {
  const copies = ownership.copies?.filter((copy) => copy.ownerId !== ownerId || copy.tag !== (tag ?? copy.tag));
  return copies ? { ...ownership, copies } : ownership;
}

export function withHoldings(
  ownership: Ownership,
  keys: readonly string[],
  change: (holding: Holding) => Holding,
): Ownership {
  if (keys.length === 0) return ownership;
  const changed = (holding: Holding) => (keys.includes(holding.key) ? change(holding) : holding);
  return { ...ownership, lanes: ownership.lanes.map((lane) => ({ ...lane, holdings: lane.holdings.map(changed) })) };
}
