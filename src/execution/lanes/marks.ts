/** Keeps instructions that arrive in the wrong order from undoing each other. */
import type { Side } from '../../trading/vocabulary.js';
import { firedAfter } from '../instructions/firing.js';
import { MAX_AGE_LIMIT_S, type PendingEntry } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import { entryScopeOf, scopeOf, type LaneScope } from '../instructions/scope.js';
import type { Mark, Ownership } from './ownership.js';

/** An entry that was fired before an older mark is stale anyway. */
const KEPT_MS = (MAX_AGE_LIMIT_S + 300) * 1000;
const MAX_MARKS = 1000;

/** Null stands for all, and so overlaps anything. */
export function overlap(a: string | null, b: string | null): boolean {
  return a === null || b === null || a === b;
}

export function withMark(ownership: Ownership, mark: Mark): Ownership {
  const isTwin = (other: Mark) =>
    (['ownerId', 'tag', 'ticker', 'kind', 'side', 'partial', 'orderType'] as const).every(
      (field) => other[field] === mark[field],
    );
  if (ownership.marks.some((other) => isTwin(other) && !firedAfter(mark.firing, other.firing))) return ownership;
  const kept = ownership.marks.filter(
    (other) => !isTwin(other) && mark.firing.receivedMs - other.firing.receivedMs < KEPT_MS,
  );
  return { ...ownership, marks: [...kept.slice(1 - MAX_MARKS), mark] };
}

/** The marks that instructions fired after this job have left on the lanes in `scope`. */
export function laterMarks({ marks }: Ownership, job: Pick<DeliveryJob, 'owner' | 'firing'>, scope: LaneScope): Mark[] {
  return marks.filter(
    ({ ownerId, tag, ticker, firing }) =>
      ownerId === job.owner.id &&
      overlap(tag, scope.tag) &&
      overlap(ticker, scope.ticker) &&
      firedAfter(firing, job.firing),
  );
}

/** Records that a job has been applied to its lanes. */
export function withMarkOf(
  ownership: Ownership,
  { owner, instruction, firing }: DeliveryJob,
  mark: Pick<Mark, 'kind' | 'side' | 'partial' | 'orderType'>,
): Ownership {
  const scope = mark.kind === 'entry' ? entryScopeOf(instruction) : scopeOf(instruction);
  return withMark(ownership, { ownerId: owner.id, ...scope, ...mark, firing });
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
