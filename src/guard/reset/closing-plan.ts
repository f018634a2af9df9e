/** Which positions to close before the reset. Taking a loss lowers the next day's floor, and taking a profit raises it. */
import { sum } from '../../trading/grid.js';
import type { Limits, LossRecord } from '../../trading/limits.js';
import { compareTickets, type Position, type Ticket } from '../../trading/records.js';
import type { Funds } from '../losses/amounts.js';
import { isNear } from '../losses/loss-response.js';
import { outlookAtReset, type RisingFloor } from './outlook.js';

/** Closing begins this long before the last chance. Many brokers take no order in the 5 minutes before the rollover. */
export const CLOSE_AHEAD_MS = 10 * 60_000;
/** While a market is shut, swap is charged and nothing can be done about it. So this share of the limit must be spare. */
const SPARE_WHILE_SHUT = 0.05;

export interface BeforeReset {
  limits: Limits;
  record: LossRecord;
  funds: Funds;
  positions: readonly Position[];
  /** A symbol's positions can only be closed oldest first. */
  fifo: boolean;
  nowMs: number;
  resetMs: number;
  /** By symbol, when its market shuts. Without an entry it is open until the reset. */
  lastChances: ReadonlyMap<string, number>;
}

/** By identifier: the positions whose close is on its way, and those that the broker will not close. */
export type Attempts = Record<'underWay' | 'refused', ReadonlySet<Ticket>>;

const resultOf = ({ profit, swap }: Position) => sum([profit, swap]);
const lastChanceOf = ({ lastChances, resetMs }: BeforeReset, { symbol }: Position) =>
  lastChances.get(symbol) ?? resetMs;

/** `due` is in the last minutes of its market. A `shut` one is still tried before the reset, in case it is open. */
function turnOf(state: BeforeReset, position: Position): 'later' | 'due' | 'shut' {
  const lastChanceMs = lastChanceOf(state, position);
  if (state.nowMs >= lastChanceMs) return 'shut';
  return state.nowMs >= lastChanceMs - CLOSE_AHEAD_MS ? 'due' : 'later';
}

function outlookWithout({ limits, record, funds }: BeforeReset, closed: readonly Position[]): RisingFloor | undefined {
  const balance = sum([funds.balance, ...closed.map(resultOf)]);
  return outlookAtReset(limits, { ...record, balance }, { ...funds, balance });
}

/** The floor that the reset would breach once these positions are closed, if any. */
export function threatAtReset(state: BeforeReset, closed: readonly Position[] = []): RisingFloor | undefined {
  const outlook = outlookWithout(state, closed);
  const shutsEarly = state.positions.some((open) => resultOf(open) < 0 && lastChanceOf(state, open) < state.resetMs);
  return outlook && outlook.left <= (shutsEarly ? outlook.limit * SPARE_WHILE_SHUT : 0) ? outlook : undefined;
}

export function mayThreaten(outlook: RisingFloor | undefined): boolean {
  return outlook !== undefined && outlook.left <= outlook.limit * SPARE_WHILE_SHUT;
}

/** When each position's closing would begin, the earliest first. */
export function closingTimesMs(state: BeforeReset): number[] {
  return state.positions.map((open) => lastChanceOf(state, open) - CLOSE_AHEAD_MS).sort((a, b) => a - b);
}

export function isClosingTime(state: BeforeReset): boolean {
  return state.nowMs >= state.resetMs - CLOSE_AHEAD_MS || state.positions.some((open) => turnOf(state, open) === 'due');
}

/**
 * The fewest losing positions that leave the next day with room to begin in. A market that shuts early gives up its
 * positions only if closing those of the other markets later would not be enough.
 */
export function positionsToClose(state: BeforeReset, { underWay, refused }: Attempts): Position[] {
  const losers = state.positions.filter((open) => resultOf(open) < 0);
  const later = losers.filter((open) => turnOf(state, open) === 'later');
  if (!isClosingTime(state) || !threatAtReset(state, later)) return [];

  const isEnough = (closed: readonly Position[]) => {
    const outlook = outlookWithout(state, [...new Set([...later, ...closed])]);
    return !outlook || !isNear(outlook);
  };
  const isLastMinutes = state.nowMs >= state.resetMs - CLOSE_AHEAD_MS;
  const mayTry = losers.filter((open) => isLastMinutes || turnOf(state, open) === 'due');
  const likely = mayTry.filter((open) => turnOf(state, open) === 'due' && !refused.has(open.identifier));

  const begun = likely.filter(({ identifier }) => underWay.has(identifier));
  const chosen = addUntil(isEnough, begun, likely, state);
  return threatAtReset(state, [...new Set([...later, ...chosen])]) ? addUntil(isEnough, chosen, mayTry, state) : chosen;
}

/** Adds the smallest loss that is enough. While none is, it adds the largest. */
function addUntil(
  isEnough: (closed: readonly Position[]) => boolean,
  first: Position[],
  candidates: readonly Position[],
  { fifo, positions }: BeforeReset,
): Position[] {
  let chosen = first;
  const along = (open: Position) => (fifo ? positions.filter((other) => isOlder(other, open)) : []);
  const including = (open: Position) => [...new Set([...chosen, ...along(open), open])];
  const largestFirst = candidates.toSorted((a, b) => resultOf(a) - resultOf(b));
  for (const [index, largest] of largestFirst.entries()) {
    if (isEnough(chosen)) break;
    const isLast = isEnough(including(largest));
    const smallest = isLast ? largestFirst.slice(index).findLast((open) => isEnough(including(open))) : undefined;
    chosen = including(smallest ?? largest);
  }
  return chosen;
}

function isOlder(a: Position, b: Position): boolean {
  return a.symbol === b.symbol && (a.time_msc - b.time_msc || compareTickets(a.identifier, b.identifier)) < 0;
}
