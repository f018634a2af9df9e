/** Keeping alerts that arrive swapped from undoing each other. */
import type { Side } from '../../trading/vocabulary.js';
import { MAX_AGE_LIMIT_S, type PendingEntry } from '../instructions/instruction.js';
import type { Book, Mark } from './lanes.js';
import { firedAfter } from '../instructions/firing.js';

/** An entry that was fired before an older mark is stale anyway. */
const KEPT_MS = (MAX_AGE_LIMIT_S + 300) * 1000;
const MAX_MARKS = 1000;

export function overlap(a: string | null, b: string | null): boolean {
  return a === null || b === null || a === b;
}

export function withMark(book: Book, mark: Mark): Book {
  const isTwin = (other: Mark) =>
    (['hook', 'tag', 'ticker', 'kind', 'side', 'orderType'] as const).every((field) => other[field] === mark[field]);
  if (book.marks.some((other) => isTwin(other) && !firedAfter(mark.firing, other.firing))) return book;
  const kept = book.marks.filter(
    (other) => !isTwin(other) && mark.firing.receivedMs - other.firing.receivedMs < KEPT_MS,
  );
  return { ...book, marks: [...kept.slice(1 - MAX_MARKS), mark] };
}

/** The marks on an alert's lanes of alerts that were fired after it. */
export function laterMarks(book: Book, alert: Omit<Mark, 'kind' | 'side'>): Mark[] {
  return book.marks.filter(
    ({ hook, tag, ticker, firing }) =>
      hook === alert.hook &&
      overlap(tag, alert.tag) &&
      overlap(ticker, alert.ticker) &&
      firedAfter(firing, alert.firing),
  );
}

export interface WaitingEntry {
  /** Null until it is known. */
  side: Side | null;
  /** Left out for a market order. */
  orderType?: PendingEntry['type'];
}

/** Whether an exit would have undone this entry, had the entry gone first. */
export function voids(mark: Mark, entry: WaitingEntry): boolean {
  const cancels = entry.orderType !== undefined && (mark.orderType ?? entry.orderType) === entry.orderType;
  const undoes = mark.kind === 'close' || (mark.kind === 'cancel' && cancels);
  return undoes && overlap(mark.side, entry.side);
}
