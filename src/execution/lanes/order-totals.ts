/**
 * A TradersPost strategy sends the quantity of each order, and only the side of its position. On a flip that quantity
 * covers the old position and the new one. The lane cannot tell them apart once a stop has closed it or an add was
 * passed over, so the orders are added up here.
 */
import Big from 'big.js';
import { difference, sum } from '../../trading/grid.js';
import type { Side } from '../../trading/vocabulary.js';
import type { Message } from '../instructions/instruction.js';
import type { Book, OrderTotal } from './lanes.js';
import { overlap } from './marks.js';
import { scopeOf } from '../instructions/scope.js';

const MAX_TOTALS = 1000;

export function totalOf({ orderTotals = [] }: Book, hook: string, message: Message): OrderTotal | undefined {
  const { ticker } = scopeOf(message);
  return orderTotals.find((total) => total.hook === hook && total.ticker === ticker);
}

/** What the strategy still holds after a message that reduces its position by a quantity; 0 where it is not known. */
export function quantityLeft(total: OrderTotal | undefined, message: Message): number {
  if (!total || message.action !== 'close' || !message.portion) return 0;
  const { kind, value } = message.portion;
  const closed = kind === 'lots' ? value : Big(total.quantity).times(value).div(100).toNumber();
  return Math.max(0, difference(total.quantity, closed));
}

/** The book with an `add` counted, which the strategy holds whether or not the lane opens it. */
export function withAdd(book: Book, hook: string, message: Message): Book {
  const total = totalOf(book, hook, message);
  if (!total || message.action !== 'open' || !message.size || (message.side ?? total.side) !== total.side) return book;
  const { kind, value } = message.size;
  if (kind !== 'lots' && kind !== 'position_percent') return book;
  const added = kind === 'lots' ? value : Big(total.quantity).times(value).div(100).toNumber();
  const next = { hook, ticker: total.ticker, side: total.side, quantity: sum([total.quantity, added]) };
  return { ...book, orderTotals: book.orderTotals?.map((each) => (each === total ? next : each)) };
}

/** The lane, once an alert's closing part is done. */
export interface AfterClosing {
  /** What the alert closed, in the sender's quantities. */
  closed: number;
  isHeld: (side: Side) => boolean;
}

/** The book with this alert's order added in and, for a buy or a sell, the quantity that it opens. */
export function addOrder(
  book: Book,
  hook: string,
  message: Message,
  lane: AfterClosing,
): { book: Book; opens?: number } {
  const total = totalOf(book, hook, message);
  const { ticker } = scopeOf(message);
  const others = (book.orderTotals ?? []).filter((each) => each.hook !== hook || !overlap(ticker, each.ticker));
  const withTotal = (next?: OrderTotal): Book => ({
    ...book,
    orderTotals: next ? [...others, next].slice(-MAX_TOTALS) : others,
  });

  if (message.action === 'reverse' && message.includesClose && message.size && ticker !== null) {
    const { opens, ...position } = positionAfter(message.side, message.size.value, total, lane);
    return { book: withTotal({ hook, ticker, side: message.side, ...position }), opens };
  }
  if (!total || message.action === 'cancel' || message.action === 'open') return { book };
  const quantity = quantityLeft(total, message);
  return { book: withTotal(quantity > 0 ? { hook, ticker: total.ticker, side: total.side, quantity } : undefined) };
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
