/** Keeps instructions that arrive in the wrong order from undoing each other. */
import type { Side } from '../../trading/vocabulary.js';
import { firedAfter } from '../instructions/firing.js';
import { MAX_AGE_LIMIT_S, type PendingEntry } from '../instructions/instruction.js';
import { reachesWholeAccount, type DeliveryJob } from '../instructions/job.js';
import { entryScopeOf, scopeOfJob, type LaneScope } from '../instructions/scope.js';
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
    (['ownerId', 'everyOwner', 'tag', 'ticker', 'kind', 'side', 'partial', 'orderType'] as const).every(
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
  const isLater = ({ ownerId, everyOwner, firing }: Mark) =>
    ownerId === job.owner.id ? firedAfter(firing, job.firing) : everyOwner && firing.receivedMs > job.firing.receivedMs;
  return marks.filter((mark) => overlap(mark.tag, scope.tag) && overlap(mark.ticker, scope.ticker) && isLater(mark));
}

/** Records that a job has been applied to its lanes. */
export function withMarkOf(
  ownership: Ownership,
  job: DeliveryJob,
  mark: Pick<Mark, 'kind' | 'side' | 'partial' | 'orderType'>,
): Ownership {
  const { owner, instruction, firing } = job;
  const scope = mark.kind === 'entry' ? entryScopeOf(instruction) : scopeOfJob(job);
  const isForAll = reachesWholeAccount(job) && mark.kind !== 'modify' && !mark.partial;
  return withMark(ownership, { ownerId: owner.id, ...scope, ...mark, ...(isForAll && { everyOwner: true }), firing });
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
