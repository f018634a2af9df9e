/**
 * Passes the leader's stops and targets on. A change is first noted as owed, and sent when the follower is ready for it.
 * A trailing stop then costs a follower that is away or short of requests one change, and not hundreds. Pure.
 */
import type { Position } from '../../trading/records.js';
import type { Follower } from '../copier.entity.js';
import type { CopyDraft } from './copy-draft.js';
import type { LeaderPosition, Link } from './leader-position.entity.js';
import { LEVEL_NAMES, levelsFor, withOwed } from './links.js';
import { barOf, type Parties } from './parties.js';

/** From when a follower's lane can take the levels that its link is owed. It may lie in the past. */
export type ReadyAt = (follower: Follower, link: Link) => number;

export function oweChangedLevels(draft: CopyDraft, known: LeaderPosition, { sl, tp }: Position): void {
  if (known.sl === sl && known.tp === tp) return;
  const links = { ...known.links };
  for (const { follower, link } of draft.linkedTo(known).filter(({ follower }) => follower.terms.copyLevels)) {
    const [was, is] = [levelsFor(known, link), levelsFor({ sl, tp }, link)];
    const changed = LEVEL_NAMES.filter((name) => was[name] !== is[name]);
    links[follower.accountId] = { ...withOwed(link, changed), ...(was.sl === 0 && is.sl > 0 && { firstStop: true }) };
  }
  draft.keep({ ...known, sl, tp, links });
}

/** A netted copy has the widest levels of its positions, and those can change when one of them comes or goes. */
export function oweWidestLevels(draft: CopyDraft, changed: LeaderPosition, follower: Follower, link: Link): void {
  const { accountId, terms } = follower;
  const others = terms.copyLevels ? draft.inLane(follower, link).filter(({ id }) => id !== changed.id) : [];
  const differing = LEVEL_NAMES.filter(
    (name) =>
      link.owed?.includes(name) === true ||
      others.some((other) => levelsFor(other, link)[name] !== levelsFor(changed, link)[name]),
  );
  // It can be noted on any position of the lane, since a change of levels states them all.
  const [first] = others;
  const firstLink = first?.links[accountId];
  if (first && firstLink && differing.length > 0)
    draft.keep({ ...first, links: { ...first.links, [accountId]: withOwed(firstLink, differing) } });
}

export function followersOwed(draft: CopyDraft): Follower[] {
  const { positions, copier } = draft;
  return copier.followers.filter(({ accountId }) => positions.some(({ links }) => links[accountId]?.owed));
}

/** Returns when the next of those that have to wait is ready: Infinity if none has to. */
export function passOwedLevels(draft: CopyDraft, parties: Pick<Parties, 'accounts'>, readyAt: ReadyAt): number {
  let nextMs = Infinity;
  for (const position of draft.positions) {
    const owing = draft.linkedTo(position).filter(({ link }) => link.owed);
    const ready = owing.filter(({ follower, link }) => readyAt(follower, link) <= draft.nowMs);
    for (const { follower, link } of owing.filter((each) => !ready.includes(each)))
      nextMs = Math.min(nextMs, readyAt(follower, link));
    if (ready.length === 0) continue;

    const event = draft.log('levels', position, draft.nowMs);
    const links = { ...position.links };
    for (const { follower, link } of ready) {
      const { owed: levels = [], firstStop, ...settled } = link;
      links[follower.accountId] = settled;
      const bar = barOf(draft.copier, follower, parties);
      const tightensOnly = bar && { ...bar, message: `A stop is not widened or removed. ${bar.message}` };
      if (follower.terms.copyLevels) draft.passLevels(event, follower, link, { levels, tightensOnly });
    }
    draft.keep({ ...position, links });
  }
  return nextMs;
}
