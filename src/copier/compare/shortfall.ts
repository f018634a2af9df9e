/** Whether a follower lacks some of one of the leader's positions, and why. Pure. */
import Big from 'big.js';
import type { DeliveryReason } from '../../execution/instructions/reasons.js';
import { tradableLots, type CopyShare } from '../../execution/lanes/copy-memory.js';
import type { VolumeRules } from '../../trading/grid.js';
import { exclusionOf, isOfOneFill } from '../leader/authors.js';
import type { CopyEvent, Skip } from '../leader/copy-event.entity.js';
import type { Exclusion, LeaderPosition } from '../leader/leader-position.entity.js';
import type { DifferenceCode, DifferenceView } from './comparison.dto.js';
import { messageOf, WHY_EXCLUDED, WHY_SKIPPED } from './sentences.js';
import type { FollowerStanding, Standing } from './standing.js';

export type Finding = Omit<DifferenceView, 'position'>;
type Cause = Omit<Finding, 'alignable'>;

const BY_REASON: Partial<Record<DeliveryReason, DifferenceCode>> = {
  stale: 'too_late',
  price_moved: 'price_moved',
  size_too_small: 'too_small',
  size_too_large: 'too_large',
  limit_exceeded: 'own_limit',
  kill_switch_engaged: 'own_limit',
  unknown_symbol: 'no_symbol',
  ambiguous_symbol: 'no_symbol',
  invalid_stops: 'no_stop',
  unconfirmed: 'unconfirmed',
  target_disabled: 'paused',
  suspended: 'paused',
};

const BY_SKIP: Record<Skip, DifferenceCode> = {
  before_start: 'before_start',
  paused: 'paused',
  awaits_stop: 'on_its_way',
  too_many: 'not_opened',
};

export const cause = (code: DifferenceCode, message: string): Cause => ({ code, message, reason: null });
const skipped = (skip: Skip) => cause(BY_SKIP[skip], WHY_SKIPPED[skip]);
const excluded = (why: Exclusion, opening = '') =>
  cause(why === 'is_copy' ? why : 'filtered', opening + WHY_EXCLUDED[why]);

const CLOSED_BY_ITSELF = cause(
  'closed_by_itself',
  'The follower closed some or all of this copy by itself: by hand, at a stop or a target, or for one of its limits. It is not opened again.',
);
const TOO_SMALL = cause('too_small', "The follower's share is under its broker's minimum.");
const NOT_ALL = cause('not_opened', "Not all of the position's lots were copied.");

/** Undefined if the follower has its share. `share` is undefined if it was never offered any. */
export function shortfallOf(
  position: LeaderPosition,
  share: CopyShare | undefined,
  rules: VolumeRules | undefined,
  standing: FollowerStanding,
  { copier, entries }: Pick<Standing, 'copier' | 'entries'>,
): Finding | undefined {
  const { accountId, terms } = standing.follower;
  if (share?.ended) return { ...CLOSED_BY_ITSELF, alignable: false };
  if (position.awaitingStop.some(({ accounts }) => accounts.includes(accountId)))
    return { ...skipped('awaits_stop'), alignable: false };
  const isHeld = share !== undefined && tradableLots(share.lots, rules) > 0;
  if (isHeld && tradableLots(uncopiedLots(share), rules) === 0) return undefined;

  const exclusion = exclusionOf(position, copier.rules.filters);
  if (exclusion) return { ...excluded(exclusion), alignable: false };
  const history = entries.get(position.id) ?? [];
  const miss = lastMiss(history, standing);
  // What a follower lacks is opened as a whole, so none of it is if some of it must not be copied.
  if (position.excludedAdd) {
    const added = excluded(position.excludedAdd, 'The leader added a trade to this position. ');
    return { ...(miss ? { ...miss, message: `${miss.message} ${added.message}` } : added), alignable: false };
  }

  // A fixed size, or one by risk, is for each order and says nothing of what a position should have.
  const isSizedPerOrder = isHeld && ['fixed', 'risk'].includes(terms.sizing.mode);
  if (isSizedPerOrder) return miss && { ...miss, alignable: false };
  const isHistoryWhole = history[0]?.kind === 'open';
  return { ...(miss ?? (share?.lots && !isHeld ? TOO_SMALL : NOT_ALL)), alignable: isHistoryWhole };
}

/** What the follower would hold for the leader's other lots, at the ratio that it has for the copied ones. */
function uncopiedLots({ leaderLots, copiedLots, lots }: CopyShare): number {
  return copiedLots > 0 ? Big(leaderLots).minus(copiedLots).times(lots).div(copiedLots).toNumber() : 0;
}

/** Why the latest of a position's entries that the follower missed was missed. */
function lastMiss(history: readonly CopyEvent[], { follower, attempts }: FollowerStanding): Cause | undefined {
  for (const { id, kind, facts, madeAt } of history.toReversed()) {
    const [skip, attempt] = [facts.skips?.[follower.accountId], attempts.get(id)];
    if (skip === 'awaits_stop') continue;
    if (skip) return skipped(skip);
    if (kind === 'add' && isOfOneFill(facts.excluded)) continue;
    if (facts.excluded) return cause('filtered', "The copier's filters left it out when the leader opened it.");
    if (attempt?.reason && attempt.reason !== 'already_there')
      return {
        code: BY_REASON[attempt.reason] ?? 'not_opened',
        message: messageOf(attempt) ?? '',
        reason: attempt.reason,
      };
    if (attempt && kind === 'align') return undefined;
    if (!attempt && kind !== 'align' && madeAt <= follower.createdAt) return skipped('before_start');
  }
  return undefined;
}
