/** Holds each of a follower's lanes against the leader's positions that it follows. Pure. */
import { isCertain } from '../../execution/deliveries/copy-changes.js';
import {
  afterSeeing,
  copiedOn,
  netLots,
  sharesAfter,
  sideOfLots,
  signed,
  tradableLots,
  within,
  type CopyMemory,
} from '../../execution/lanes/copy-memory.js';
import { isOpen, type Lane } from '../../execution/lanes/ownership.js';
import type { OwnedPosition } from '../../execution/lanes/reconcile.js';
import { difference, sum } from '../../trading/grid.js';
import { groupBy } from '../../trading/group-by.js';
import { widestLevels, type Levels } from '../../trading/stops.js';
import type { Side } from '../../trading/vocabulary.js';
import { counted } from '../../wording/for-person.js';
import type { LeaderPosition, Link } from '../leader/leader-position.entity.js';
import { LEVEL_NAMES, asFollowed, newLink } from '../leader/links.js';
import { MAX_IN_LANE } from '../leader/offers.js';
import { barOf } from '../leader/parties.js';
import { levelsInWords } from './sentences.js';
import { cause, shortfallOf, type Finding } from './shortfall.js';
import type { FollowerStanding, Standing } from './standing.js';

const NO_LEVELS: Levels = { sl: 0, tp: 0 };

/** What would put a difference right. The side and the levels are the follower's. */
export type Fix = Levels & { side: Side } & (
    | { action: 'open'; position: LeaderPosition; link: Link }
    | { action: 'close'; lots: number }
    | { action: 'levels'; names: (keyof Levels)[] }
  );

export interface Difference extends Omit<Finding, 'alignable'> {
  /** Undefined if it is about the whole lane. */
  position?: LeaderPosition;
  fix?: Fix;
}

export interface ComparedLane {
  tag: string;
  /** The follower's name for it, or the leader's if it holds none. */
  symbol: string;
  /** Undefined if it has nothing in it. */
  stored?: Lane;
  positions: LeaderPosition[];
  /** The lots are signed. */
  target: Levels & { lots: number };
  /** Undefined while the terminal cannot be read. */
  held?: { lots: number; positions: OwnedPosition[] };
  differences: Difference[];
}

interface Followed {
  position: LeaderPosition;
  /** The one that it has, or would get. */
  link: Link;
}

export function compareLanes(standing: FollowerStanding, all: Standing): ComparedLane[] {
  const { accountId, terms, state } = standing.follower;
  const isEnding = state === 'ending' || all.copier.state === 'ending';
  const followed = all.positions.flatMap((position) => {
    const link = position.links[accountId];
    if (link) return { position, link };
    return isEnding ? [] : { position, link: newLink(position, terms, all.parties.hedging.has(accountId)) };
  });
  const byTag = groupBy(followed, ({ link }) => link.tag);
  const open = (standing.live?.map(({ lane }) => lane) ?? standing.lanes).filter(isOpen);
  const tags = new Set([...byTag.keys(), ...open.map(({ tag }) => tag)]);
  return [...tags]
    .map((tag) => compareLane(tag, byTag.get(tag) ?? [], standing, all))
    .filter(({ positions, differences }) => positions.length + differences.length > 0);
}

function compareLane(tag: string, followed: Followed[], standing: FollowerStanding, all: Standing): ComparedLane {
  const { accountId, terms } = standing.follower;
  const live = standing.live?.filter(({ lane }) => lane.tag === tag);
  const owned = live?.flatMap(({ positions }) => positions);
  const held = owned && { lots: sum(owned.map(({ position, lots }) => signed(position.type, lots))), positions: owned };
  const underWay = standing.unfinished.filter((delivery) => delivery.tag === tag);
  const isSettled = live !== undefined && isCertain(live) && underWay.length === 0;

  // As the follower's next delivery would have it: with its own closes noticed, and the leader's taken off.
  const known = standing.memories.find((memory) => memory.tag === tag);
  const seen = known && held && isSettled ? afterSeeing(known, held.lots) : known;
  const linked = followed.filter(({ position }) => accountId in position.links);
  const stated = linked.map(({ position, link }) => asFollowed(position, link, terms));
  const memory = seen && { ...seen, shares: sharesAfter(seen.shares, stated) };
  const lots = netLots(memory);
  const side = sideOfLots(lots);
  const copied = memory && side ? copiedOn(side, stated, memory) : [];

  const stored = standing.lanes.find((lane) => lane.tag === tag);
  const lane = {
    tag,
    symbol: stored?.symbol ?? followed[0]?.position.symbol ?? '',
    stored,
    positions: followed.map(({ position }) => position),
    target: { lots, ...(side ? widestLevels(side, copied) : NO_LEVELS) },
    held,
  };
  const shortfalls = followed.flatMap((each) => shortfallIn(each, memory, linked.length, standing, all));
  if (!held || !isSettled) {
    const isOffered = ({ position }: Difference) => !position || accountId in position.links;
    const certain = shortfalls.filter((each) => !isOffered(each)).map((each) => ({ ...each, fix: undefined }));
    const isAwaited = linked.length > 0 || stored !== undefined;
    const trouble = underWay.find(({ reason }) => reason);
    return { ...lane, differences: [...(isAwaited ? [tooEarly(held !== undefined, trouble)] : []), ...certain] };
  }

  // An excess is closed first. What else differs in the lane can be put right once it is gone.
  const excess = excessIn(lane.target.lots, held.lots, followed.length, memory);
  if (excess) return { ...lane, differences: [excess, ...shortfalls.map((each) => ({ ...each, fix: undefined }))] };
  const lacking = shortfalls.some(({ fix }) => fix) ? [] : lackIn(lots, held.lots, linked, memory, standing, all);
  const levels = terms.copyLevels ? levelsIn(lane, copied, linked, standing) : [];
  return { ...lane, differences: [...shortfalls, ...lacking, ...levels] };
}

function tooEarly(isRead: boolean, trouble?: Pick<Difference, 'reason'> & { message: string | null }): Difference {
  if (!isRead) return cause('terminal_away', "The follower's terminal cannot be read, so what it holds is not known.");
  if (!trouble) return cause('on_its_way', 'A trade for this copy is on its way.');
  return {
    ...cause('on_its_way', `A trade for this copy is held up. ${trouble.message ?? ''}`),
    reason: trouble.reason,
  };
}

function shortfallIn(
  followed: Followed,
  memory: CopyMemory | undefined,
  inLane: number,
  standing: FollowerStanding,
  all: Standing,
): Difference[] {
  const { position } = followed;
  const share = memory?.shares.find((each) => each.position === position.id);
  const found = shortfallOf(position, share, memory?.rules, standing, all);
  if (!found) return [];
  const { alignable, ...finding } = found;
  const hasRoom = inLane < MAX_IN_LANE || standing.follower.accountId in position.links;
  return [alignable && hasRoom ? withOpening(finding, followed, standing, all) : { ...finding, position }];
}

function withOpening(
  found: Difference,
  { position, link }: Followed,
  { follower }: FollowerStanding,
  all: Standing,
): Difference {
  const bar = barOf(all.copier, follower, all.parties);
  if (bar) return { ...found, position, message: [...new Set([found.message, bar.message])].join(' ') };
  const { side, sl, tp } = asFollowed(position, link, follower.terms);
  return { ...found, position, fix: { action: 'open', position, link, side, sl, tp } };
}

function excessIn(target: number, held: number, positions: number, memory?: CopyMemory): Difference | undefined {
  const excess = difference(held, within(held, target));
  const [side, lots] = [sideOfLots(excess), Math.abs(excess)];
  if (!side || (lots < Math.abs(held) && tradableLots(lots, memory?.rules) === 0)) return undefined;
  const message =
    positions === 0
      ? `The leader has closed the position, and the follower still holds ${counted(lots, 'lot')}.`
      : `The follower holds ${counted(lots, 'lot')} more than its share.`;
  return { ...cause('holds_more', message), fix: { action: 'close', side, lots, ...NO_LEVELS } };
}

/** A netted copy can lack lots though every position has its share: when a hedge closed while it could not open. */
function lackIn(
  target: number,
  held: number,
  linked: Followed[],
  memory: CopyMemory | undefined,
  standing: FollowerStanding,
  all: Standing,
): Difference[] {
  const lots = Math.abs(difference(target, held));
  if (!memory || Math.abs(held) >= Math.abs(target) || tradableLots(lots, memory.rules) === 0) return [];
  const found = cause('not_opened', `The follower holds ${counted(lots, 'lot')} less than its share.`);
  const whole = linked.find(({ position }) => {
    const share = memory.shares.find((each) => each.position === position.id);
    return share?.side === sideOfLots(target) && !shortfallOf(position, share, memory.rules, standing, all);
  });
  return [whole ? withOpening(found, whole, standing, all) : found];
}

function levelsIn(
  { target, held, stored }: Omit<ComparedLane, 'differences'>,
  copied: readonly Levels[],
  linked: Followed[],
  { account }: FollowerStanding,
): Difference[] {
  const side = sideOfLots(target.lots);
  // The follower's broker may quote one digit less than the leader's.
  const tolerance = (stored?.pipSize ?? 0) / 2;
  const isStated = (name: keyof Levels) => target[name] > 0 || copied.every((levels) => levels[name] === 0);
  const isDefaultStop = (name: keyof Levels) => name === 'sl' && target.sl === 0 && !!account.limits?.default_stop;
  const compared = LEVEL_NAMES.filter((name) => isStated(name) && !isDefaultStop(name));
  const differs = (levels: Levels, name: keyof Levels) => Math.abs(difference(levels[name], target[name])) > tolerance;
  const odd = held?.positions.filter(({ position }) => compared.some((name) => differs(position, name))) ?? [];
  const [first] = odd;
  if (!side || !first) return [];
  if (linked.some(({ link }) => link.owed)) return [cause('on_its_way', "The leader's new levels are on their way.")];

  const message = `The copy has ${levelsInWords(first.position)}. By the leader's it would have ${levelsInWords(target)}.`;
  if (first.lots < first.position.volume)
    return [cause('levels_differ', `${message} They stay, since the follower has lots of its own in this position.`)];
  const names = compared.filter(
    (name) => odd.some(({ position }) => differs(position, name)) && (name === 'tp' || target.sl > 0),
  );
  if (names.length === 0)
    return [cause('levels_differ', `${message} A stop loss is not removed to bring a copy into line.`)];
  const levelOf = (name: keyof Levels) => (names.includes(name) ? target : first.position)[name];
  return [
    {
      ...cause('levels_differ', message),
      fix: { action: 'levels', side, names, sl: levelOf('sl'), tp: levelOf('tp') },
    },
  ];
}
