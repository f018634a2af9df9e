/** How one of the leader's positions looks from a follower's lane. Pure. */
import type { FollowedPosition } from '../../execution/instructions/copy.js';
import { sha256 } from '../../platform/secrets.js';
import type { Levels } from '../../trading/stops.js';
import { opposite } from '../../trading/vocabulary.js';
import type { FollowerTerms } from '../terms.js';
import type { LeaderPosition, Link } from './leader-position.entity.js';

export const LEVEL_NAMES = ['sl', 'tp'] as const;

/**
 * A hedging follower has a lane for each of the leader's positions. Any other has one for each symbol, which holds the
 * net of its shares, and which works on a hedging account too.
 */
export function newLink({ id, symbol }: LeaderPosition, { reverse }: FollowerTerms, isHedging: boolean): Link {
  return { tag: sha256(isHedging ? `position ${id}` : `symbol ${symbol}`).slice(0, 16), reverse };
}

export function levelsFor({ sl, tp }: Levels, { reverse }: Pick<Link, 'reverse'>): Levels {
  return reverse ? { sl: tp, tp: sl } : { sl, tp };
}

export function asFollowed(position: LeaderPosition, link: Link, { copyLevels }: FollowerTerms): FollowedPosition {
  const { id, side, lots } = position;
  const levels = copyLevels ? levelsFor(position, link) : { sl: 0, tp: 0 };
  return { id, side: link.reverse ? opposite(side) : side, lots, ...levels };
}

export function withOwed(link: Link, names: readonly (keyof Levels)[]): Link {
  const owed = LEVEL_NAMES.filter((name) => names.includes(name) || link.owed?.includes(name));
  return owed.length > 0 ? { ...link, owed } : link;
}

/** The position without any tie to this follower. */
export function withoutFollower(position: LeaderPosition, account: string): LeaderPosition {
  const links = Object.fromEntries(Object.entries(position.links).filter(([linked]) => linked !== account));
  const awaitingStop = position.awaitingStop
    .map(({ entry, accounts }) => ({ entry, accounts: accounts.filter((waiting) => waiting !== account) }))
    .filter(({ accounts }) => accounts.length > 0);
  return { ...position, links, awaitingStop };
}
