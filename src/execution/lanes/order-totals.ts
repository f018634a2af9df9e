/**
 * Some strategies send the quantity of each order, and only the side of their position. On a flip that quantity
 * covers the old position and the new one. The lane cannot tell them apart once a stop has closed it or an add was
 * passed over, so the orders are added up here.
 */
import Big from 'big.js';
import { difference, sum } from '../../trading/grid.js';
import type { Side } from '../../trading/vocabulary.js';
import type { Deliverable } from '../instructions/instruction.js';
import { scopeOf } from '../instructions/scope.js';
import { overlap } from './marks.js';
import type { OrderTotal, Ownership } from './ownership.js';

const MAX_TOTALS = 1000;

export function totalOf(
  { orderTotals = [] }: Ownership,
  ownerId: string,
  instruction: Deliverable,
): OrderTotal | undefined {
  const { ticker } = scopeOf(instruction);
  return orderTotals.find((total) => total.ownerId === ownerId && total.ticker === ticker);
}

/** What the strategy still holds after a message that reduces its position by a quantity; 0 where it is not known. */
export function quantityLeft(total: OrderTotal | undefined, instruction: Deliverable): number {
  if (!total || instruction.action !== 'close' || !instruction.portion) return 0;
  const { kind, value } = instruction.portion;
  const closed = kind === 'lots' ? value : Big(total.quantity).times(value).div(100).toNumber();
  return Math.max(0, difference(total.quantity, closed));
}

/** Counts an add, which the strategy holds whether or not the lane opens it. */
export function withAdd(ownership: Ownership, ownerId: string, instruction: Deliverable): Ownership {
  const total = totalOf(ownership, ownerId, instruction);
  if (!total || instruction.action !== 'open' || !instruction.size || (instruction.side ?? total.side) !== total.side)
    return ownership;
  const { kind, value } = instruction.size;
  if (kind !== 'lots' && kind !== 'position_percent') return ownership;
  const added = kind === 'lots' ? value : Big(total.quantity).times(value).div(100).toNumber();
  const next = { ownerId, ticker: total.ticker, side: total.side, quantity: sum([total.quantity, added]) };
  return { ...ownership, orderTotals: ownership.orderTotals?.map((each) => (each === total ? next : each)) };
}

/** The lane, once an instruction's closing part is done. */
interface AfterClosing {
  /** What the instruction closed, in the sender's quantities. */
  closed: number;
  isHeld: (side: Side) => boolean;
}

/** Adds this order to the total. For a buy or a sell, `opens` is the quantity that it opens. */
export function addOrder(
  ownership: Ownership,
  ownerId: string,
  instruction: Deliverable,
  lane: AfterClosing,
): { ownership: Ownership; opens?: number } {
  const total = totalOf(ownership, ownerId, instruction);
  const { ticker } = scopeOf(instruction);
  const others = (ownership.orderTotals ?? []).filter(
    (each) => each.ownerId !== ownerId || !overlap(ticker, each.ticker),
  );
  const withTotal = (next?: OrderTotal): Ownership => ({
    ...ownership,
    orderTotals: next ? [...others, next].slice(-MAX_TOTALS) : others,
  });

  if (instruction.action === 'reverse' && instruction.includesClose && instruction.size && ticker !== null) {
    const { opens, ...position } = positionAfter(instruction.side, instruction.size.value, total, lane);
    return { ownership: withTotal({ ownerId, ticker, side: instruction.side, ...position }), opens };
  }
  if (!total || instruction.action === 'cancel' || instruction.action === 'open') return { ownership };
  const quantity = quantityLeft(total, instruction);
  return {
    ownership: withTotal(quantity > 0 ? { ownerId, ticker: total.ticker, side: total.side, quantity } : undefined),
  };
}

function positionAfter(side: Side, ordered: number, total: OrderTotal | undefined, { closed, isHeld }: AfterClosing) {
  if (total?.side !== side) return flip(ordered, [total?.quantity ?? 0, closed]);
  if (closed > 0) return flip(ordered, [closed]);
  const { quantity, flippedBy } = total;
  // The same flip again, sent once more because the first opened nothing.
  if (flippedBy === ordered && !isHeld(side)) return { opens: quantity, quantity, flippedBy };
  return { opens: ordered, quantity: sum([quantity, ordered]) };
}

/** An order that is no larger than the old position cannot have counted it, as its sender says that it holds one now. */
function flip(ordered: number, oldPositions: number[]) {
  const closes = Math.max(0, ...oldPositions.filter((old) => Big(ordered).minus(old).round(10).gt(0)));
  const opens = difference(ordered, closes);
  return { opens, quantity: opens, flippedBy: closes > 0 ? ordered : undefined };
}
