import type { StoredRequest } from '../requests/request.entity.js';

const SOONEST_MS = 250;
const UNRESOLVED_LATEST_MS = 5000;
const PRESUMED_LATEST_MS = 60_000;
/** A request is believed to live for minutes at a broker. A day covers a dealer's desk too. */
const WATCH_PRESUMED_MS = 86_400_000;
/** A look that comes this much later than planned breaks a run of clean ones. */
const MAX_LATENESS_MS = 30_000;

type Followed = Pick<StoredRequest, 'stage' | 'handedAt' | 'settledAt' | 'followAt' | 'absentSince'>;

/** Looks grow rarer as the request ages. */
export function nextLook({ stage, handedAt }: Followed, now: Date): Date {
  const ageMs = now.getTime() - (handedAt?.getTime() ?? 0);
  const latestMs = stage === 'presumed' ? PRESUMED_LATEST_MS : UNRESOLVED_LATEST_MS;
  return new Date(now.getTime() + Math.min(Math.max(SOONEST_MS, ageMs / 10), latestMs));
}

export function isWatchedLongEnough({ settledAt }: Followed, now: Date): boolean {
  return settledAt !== null && now.getTime() - settledAt.getTime() >= WATCH_PRESUMED_MS;
}

/** When the present run of clean looks began, given that this one was clean too. */
export function absentSince(request: Followed, now: Date): Date {
  const late = now.getTime() - (request.followAt?.getTime() ?? 0) > MAX_LATENESS_MS;
  return late || !request.absentSince ? now : request.absentSince;
}
