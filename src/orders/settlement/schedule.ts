import { hasElapsed } from '../../platform/elapsed.js';
import { LONGEST_PAUSE_MS } from '../requests/pending-requests.js';
import type { StoredRequest } from '../requests/request.entity.js';

const SOONEST_MS = 250;
const UNRESOLVED_LATEST_MS = 5000;
/**
 * A close that fills late can open the other side, which has to be closed at once. So it is searched for more often.
 */
const UNRESOLVED_CLOSE_LATEST_MS = 1000;

/**
 * How long a request that is presumed not executed is still searched for. A broker should need minutes, and a day
 * covers manual dealing too.
 */
const WATCH_PRESUMED_MS = 86_400_000;
/** A search that is this much later than planned may have missed something, so the settling time starts again. */
const MAX_LATENESS_MS = 30_000;

type Followed = Pick<StoredRequest, 'stage' | 'exposure' | 'handedAt' | 'settledAt' | 'followAt' | 'absentSince'>;

/** When to search the broker's records next. The pauses grow as the request ages. */
export function nextSearch({ stage, exposure, handedAt }: Followed, now: Date): Date {
  const ageMs = now.getTime() - (handedAt?.getTime() ?? 0);
  const unresolvedMs = exposure === 'exit' ? UNRESOLVED_CLOSE_LATEST_MS : UNRESOLVED_LATEST_MS;
  const latestMs = stage === 'presumed' ? LONGEST_PAUSE_MS : unresolvedMs;
  return new Date(now.getTime() + Math.min(Math.max(SOONEST_MS, ageMs / 10), latestMs));
}

export function isWatchedLongEnough({ settledAt }: Followed, now: Date): boolean {
  return settledAt !== null && now.getTime() - settledAt.getTime() >= WATCH_PRESUMED_MS;
}

/**
 * Since when the request has been missing without a gap in the searches, given that this search found nothing either.
 */
export function absentSince(request: Followed, now: Date): Date {
  const late = hasElapsed(request.followAt ?? 0, MAX_LATENESS_MS + 1, now);
  return late || !request.absentSince ? now : request.absentSince;
}
