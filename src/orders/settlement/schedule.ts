import { hasElapsed } from '../../platform/elapsed.js';
import { LONGEST_PAUSE_MS } from '../requests/pending-requests.js';
import type { StoredRequest } from '../requests/request.entity.js';

const SOONEST_MS = 250;
const UNRESOLVED_LATEST_MS = 5000;
/** One that fills late can open the other side, which has to be closed at once. */
const UNRESOLVED_CLOSE_LATEST_MS = 1000;

/** A request is believed to live for minutes at a broker. A day covers a dealer's desk too. */
const WATCH_PRESUMED_MS = 86_400_000;
/** A look that comes this much later than planned breaks a run of clean ones. */
const MAX_LATENESS_MS = 30_000;

type Followed = Pick<StoredRequest, 'stage' | 'exposure' | 'handedAt' | 'settledAt' | 'followAt' | 'absentSince'>;

/** Looks grow rarer as the request ages. */
export function nextLook({ stage, exposure, handedAt }: Followed, now: Date): Date {
  const ageMs = now.getTime() - (handedAt?.getTime() ?? 0);
  const unresolvedMs = exposure === 'exit' ? UNRESOLVED_CLOSE_LATEST_MS : UNRESOLVED_LATEST_MS;
  const latestMs = stage === 'presumed' ? LONGEST_PAUSE_MS : unresolvedMs;
  return new Date(now.getTime() + Math.min(Math.max(SOONEST_MS, ageMs / 10), latestMs));
}

export function isWatchedLongEnough({ settledAt }: Followed, now: Date): boolean {
  return settledAt !== null && now.getTime() - settledAt.getTime() >= WATCH_PRESUMED_MS;
}

/** When the present run of clean looks began, given that this one was clean too. */
export function absentSince(request: Followed, now: Date): Date {
  const late = hasElapsed(request.followAt ?? 0, MAX_LATENESS_MS + 1, now);
  return late || !request.absentSince ? now : request.absentSince;
}
