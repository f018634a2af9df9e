/** What a copier makes of one look at its leader. Exits go first, then levels, then entries. Pure. */
import { verdict } from '../../execution/instructions/reasons.js';
import { difference, sum } from '../../trading/grid.js';
import { groupBy } from '../../trading/group-by.js';
import type { Position, Ticket } from '../../trading/records.js';
import { authorOf, exclusionOf, isOfOneFill } from './authors.js';
import type { CopyDraft } from './copy-draft.js';
import { dealsBehind, figuresBefore, fillsOf } from './fills.js';
import type { Entry, LeaderPosition } from './leader-position.entity.js';
import { madeAtMs, type LeaderReading } from './leader-reading.js';
import { oweChangedLevels, oweWidestLevels } from './levels.js';
import { offerAwaited, offerEntry, topUpDeadlineMs, topUpOf } from './offers.js';
import { barOf, type Parties } from './parties.js';
import { changedMscOf, changesOf, type Growth, type Reduction } from './position-changes.js';

const LOOK_AGAIN_MS = 500;
const LEAST_PAUSE_MS = 50;

const UNDATED = verdict(
  'stale',
  "The leader's history does not say when it closed its hedge, so the lots that the hedge had taken off are not opened.",
);

/** Fills the draft. Returns when to look again even if the leader does nothing: Infinity for never. */
export function followLeader(
  draft: CopyDraft,
  reading: LeaderReading,
  parties: Parties,
  longGone: ReadonlySet<Ticket>,
): number {
  const { reductions, kept, growths, isUnsure } = changesOf(draft.positions, reading, longGone);
  for (const { known, listed } of kept) oweChangedLevels(draft, known, listed);
  followReductions(draft, reductions, reading, parties);
  const oldestFirst = growths.toSorted((a, b) => changedMscOf(a.listed) - changedMscOf(b.listed));
  const deferred = oldestFirst.filter((growth) => !followGrowth(draft, growth, reading, parties));
  offerAwaited(draft, parties);
  const hasCaughtUp = catchUp(draft, reading, parties, deferred.length === 0);

  return Math.min(
    isUnsure || !hasCaughtUp ? draft.nowMs + LOOK_AGAIN_MS : Infinity,
    ...deferred.map(({ listed }) => draft.nowMs + pauseFor(listed, reading)),
    ...draft.positions.flatMap(({ awaitingStop }) => awaitingStop.map(({ entry }) => entry.enterByMs)),
  );
}

/** Since the position last changed. Undefined if the broker's time is not known. */
function ageMsOf(listed: Position, reading: LeaderReading): number | undefined {
  const changedMs = madeAtMs(changedMscOf(listed), listed.symbol, reading);
  return changedMs === undefined ? undefined : reading.nowMs - changedMs;
}

/** The older a change that cannot be followed yet, the less often it is looked at. */
function pauseFor(listed: Position, reading: LeaderReading): number {
  const ageMs = ageMsOf(listed, reading);
  return ageMs === undefined ? LOOK_AGAIN_MS : Math.max(LEAST_PAUSE_MS, ageMs / 10);
}

/** A lane hears of all at once, so that a close-by, which leaves the net as it is, costs a netting follower no trade. */
function followReductions(draft: CopyDraft, reductions: Reduction[], reading: LeaderReading, parties: Parties): void {
  for (const { known, left } of reductions) {
    const position = draft.find(known.id) ?? known;
    if (left) draft.keep({ ...position, lots: left.volume, changedMsc: changedMscOf(left) });
    else draft.drop(position);
  }

  const laneOf = ({ follower, link }: ReturnType<CopyDraft['linkedTo']>[number]) => `${follower.accountId} ${link.tag}`;
  const closesByLane = groupBy(
    reductions.flatMap(({ known }) => draft.linkedTo(known)),
    laneOf,
  );
  // On a netting follower the close of a hedge opens lots. That is an entry, and as old as the lane's oldest change.
  const told = new Set<string>();
  const oldestFirst = reductions.toSorted((a, b) => (a.madeMsc ?? 0) - (b.madeMsc ?? 0));
  for (const { known, left, price, isCloseBy, madeMsc } of oldestFirst) {
    const madeMs = madeMsc === undefined ? undefined : madeAtMs(madeMsc, known.symbol, reading);
    const lots = difference(known.lots, left?.volume ?? 0);
    const event = draft.log(left ? 'reduce' : 'close', known, madeMs ?? draft.nowMs, { lots, price });
    for (const { follower, link } of draft.linkedTo(known)) {
      if (!left) oweWidestLevels(draft, known, follower, link);
      const lane = laneOf({ follower, link });
      const barred = barOf(draft.copier, follower, parties) ?? (madeMs === undefined ? UNDATED : undefined);
      // A lane that hears of several closes at once has no one price to be measured against.
      const isAlone = closesByLane.get(lane)?.length === 1;
      const signal = { atMs: madeMs, price: isAlone && !isCloseBy ? price : undefined };
      if (!told.has(lane)) draft.state(event, follower, link, { barred, signal });
      told.add(lane);
    }
  }
}

/** False if the leader's terminal could not say enough to date and size a copy. The position is then left for the next look. */
function followGrowth(draft: CopyDraft, growth: Growth, reading: LeaderReading, parties: Parties): boolean {
  const { listed, known } = growth;
  const { info, markets, deals } = reading;
  const market = markets.get(listed.symbol);
  const ageMs = ageMsOf(listed, reading);
  if (!info || !market || ageMs === undefined) return false;
  const history = deals.get(listed.identifier) ?? [];
  // A new position shows when it was opened. Of an add only the deals say how old it is, and whose order it was.
  if (known && !dealsBehind(growth, history) && ageMs <= draft.copier.rules.maxAgeS * 1000) return false;

  const id = known?.id ?? newIdOf(listed);
  for (const fill of fillsOf(growth, history)) {
    const { order, lots, price, magic, madeMsc } = fill;
    const author = authorOf(fill, listed, reading);
    const before = draft.find(id);
    const position = draft.keep({
      ...(before ?? { ...firstSeen(id, listed), author, magic }),
      lots: sum([before?.lots ?? 0, lots]),
      changedMsc: changedMscOf(listed),
      lastOrder: order,
    });
    const kind = before ? 'add' : 'open';
    const madeMs = madeAtMs(madeMsc, listed.symbol, reading) ?? draft.nowMs;

    const excluded = exclusionOf({ ...position, author, magic }, draft.copier.rules.filters);
    if (excluded) {
      if (before && isOfOneFill(excluded)) draft.keep({ ...position, excludedAdd: excluded });
      const event = draft.log(kind, position, madeMs, { lots, price, author, excluded });
      for (const { follower, link } of draft.linkedTo(position)) draft.state(event, follower, link);
      continue;
    }
    const leader = figuresBefore(fill, listed, info, market.spec);
    const continues = order !== undefined && order === before?.lastOrder;
    const entry: Entry = {
      kind,
      fill: { position: id, side: listed.type, lots, price, leader, ...(continues && { continues }) },
      fillId: `${listed.identifier} ${order ?? ''} ${madeMsc} ${position.lots}`,
      madeMs,
      enterByMs: madeMs + draft.copier.rules.maxAgeS * 1000,
    };
    offerEntry(draft, position, entry, parties, { followers: draft.copier.followers, author });
  }
  return true;
}

function newIdOf(listed: Position): string {
  return `${listed.identifier}-${listed.type.charAt(0)}${changedMscOf(listed).toString(36)}`;
}

function firstSeen(id: string, { identifier, symbol, type: side, sl, tp }: Position) {
  return { id, identifier, symbol, side, sl, tp, links: {}, awaitingStop: [] } satisfies Partial<LeaderPosition>;
}

/** Offers what is open to the followers that asked for it at their start. False if that has to wait for a price. */
function catchUp(draft: CopyDraft, reading: LeaderReading, parties: Parties, isAllKnown: boolean): boolean {
  const { rules } = draft.copier;
  const followers = draft.copier.followers.filter(({ copiesOpen }) => copiesOpen);
  if (followers.length === 0) return true;
  // It counts from the wish, so that a leader that was away does not set it off hours later.
  const askedMs = Math.min(...followers.map(({ activeSince }) => activeSince.getTime()));
  const enterByMs = topUpDeadlineMs(askedMs, rules);
  const wanted = draft.positions
    .filter((position) => !(exclusionOf(position, rules.filters) ?? position.excludedAdd))
    .map((position) => ({ position, entry: topUpOf(position, reading, enterByMs) }));
  if (draft.nowMs < enterByMs && !(isAllKnown && wanted.every(({ entry }) => entry))) return false;

  for (const { position, entry } of wanted) if (entry) offerEntry(draft, position, entry, parties, { followers });
  draft.caughtUp.push(...followers.map(({ accountId }) => accountId));
  return true;
}
