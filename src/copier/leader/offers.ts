/** Offers the leader's lots to followers. Each then sizes and judges its own copy, behind its own limits. Pure. */
import { verdict, type Verdict } from '../../execution/instructions/reasons.js';
import { demandsStop } from '../../guard/checks/judge.js';
import { dealingPrice } from '../../trading/records.js';
import type { Follower } from '../copier.entity.js';
import { DEFAULT_RULES, type CopierRules } from '../terms.js';
import type { CopyDraft } from './copy-draft.js';
import type { CopyEventFacts, Skip } from './copy-event.entity.js';
import { figuresOf } from './fills.js';
import type { Entry, LeaderPosition, Link } from './leader-position.entity.js';
import type { LeaderReading } from './leader-reading.js';
import { oweWidestLevels } from './levels.js';
import { levelsFor, newLink } from './links.js';
import { barOf, type Parties } from './parties.js';

/** A delivery lists all of its lane's positions, and has to fit its column. */
export const MAX_IN_LANE = 400;

const NO_STOP = verdict(
  'invalid_stops',
  "The follower's sizing or its limits need a stop loss, and the leader's position had no stop within the age limit.",
);

type Offer = { skip: Skip } | { link: Link; barred?: Verdict };

interface OfferTerms extends Pick<CopyEventFacts, 'author' | 'afterWait'> {
  followers: readonly Follower[];
}

/** `position` is in the draft, and has the entry's lots already. */
export function offerEntry(
  draft: CopyDraft,
  position: LeaderPosition,
  entry: Entry,
  parties: Parties,
  terms: OfferTerms,
) {
  const { followers, ...facts } = terms;
  const offers = followers.map((follower) => ({
    follower,
    ...offerTo(follower, draft, position, entry, parties, terms),
  }));
  const skips: Record<string, Skip> = {};
  const links = { ...position.links };
  for (const offer of offers) {
    if ('skip' in offer) skips[offer.follower.accountId] = offer.skip;
    else links[offer.follower.accountId] = offer.link;
  }
  const accounts = Object.keys(skips).filter((account) => skips[account] === 'awaits_stop');
  const awaitingStop = accounts.length > 0 ? [...position.awaitingStop, { entry, accounts }] : position.awaitingStop;
  draft.keep({ ...position, links, awaitingStop });

  const { kind, fill, fillId, madeMs, enterByMs } = entry;
  // A top-up follows no trade of the leader's.
  const signal = fill.topUp ? undefined : { atMs: madeMs, price: fill.price };
  const event = draft.log(kind, position, madeMs, { lots: fill.lots, price: fill.price, skips, ...facts });
  for (const offer of offers) {
    const link = links[offer.follower.accountId];
    if ('skip' in offer) {
      // Its later closes are fractions of all that the leader holds, so it must hear of an add that it does not copy.
      if (link && kind === 'add') draft.state(event, offer.follower, link);
      continue;
    }
    draft.state(event, offer.follower, offer.link, { fill, fillId, enterByMs, signal, barred: offer.barred });
    // An order never widens the stop of the netted position that it adds to.
    if (!offer.barred && kind === 'open') oweWidestLevels(draft, position, offer.follower, offer.link);
  }
}

function offerTo(
  follower: Follower,
  draft: CopyDraft,
  position: LeaderPosition,
  entry: Entry,
  parties: Parties,
  { afterWait }: Pick<OfferTerms, 'afterWait'>,
): Offer {
  const { accountId, terms, activeSince } = follower;
  const barred = barOf(draft.copier, follower, parties);
  // A follower that is barred for any other reason gets a delivery, whose refusal is then told in a notice.
  if (barred?.reason === 'target_disabled') return { skip: 'paused' };
  if (entry.madeMs < activeSince.getTime()) return { skip: 'before_start' };
  const known = position.links[accountId];
  const link = known ?? newLink(position, terms, parties.hedging.has(accountId));
  if (!known && draft.inLane(follower, link).length >= MAX_IN_LANE) return { skip: 'too_many' };

  // A trader often sets the stop just after the fill.
  if (barred ?? !(needsStop(follower, parties) && levelsFor(position, link).sl === 0)) return { link, barred };
  if (draft.nowMs < entry.enterByMs) return { skip: 'awaits_stop' };
  return { link, barred: afterWait && NO_STOP };
}

function needsStop({ accountId, terms }: Follower, { accounts }: Parties): boolean {
  const limits = accounts.get(accountId)?.limits;
  return (
    terms.copyLevels && (terms.sizing.mode === 'risk' || (!!limits && demandsStop(limits) && !limits.default_stop))
  );
}

/** Offers the entries that have waited for a stop loss, once there is one or their time is up. */
export function offerAwaited(draft: CopyDraft, parties: Parties): void {
  for (const { id, awaitingStop } of draft.positions) {
    for (const awaited of awaitingStop) {
      const position = draft.find(id);
      if (!position) continue;
      const { entry } = awaited;
      const waiting = draft.copier.followers.filter(({ accountId }) => awaited.accounts.includes(accountId));
      const followers = waiting.filter((follower) => {
        const offer = offerTo(follower, draft, position, entry, parties, { afterWait: true });
        return !('skip' in offer && offer.skip === 'awaits_stop');
      });
      if (followers.length === 0 && waiting.length > 0) continue;

      const accounts = waiting.filter((each) => !followers.includes(each)).map(({ accountId }) => accountId);
      const others = position.awaitingStop.filter((each) => each !== awaited);
      const kept = draft.keep({
        ...position,
        awaitingStop: accounts.length > 0 ? [...others, { entry, accounts }] : others,
      });
      if (followers.length > 0) offerEntry(draft, kept, entry, parties, { followers, afterWait: true });
    }
  }
}

/** A wish for what is open expires like any entry, but gets no less time than the default age limit gives. */
export function topUpDeadlineMs(askedMs: number, { maxAgeS }: CopierRules): number {
  return askedMs + Math.max(maxAgeS, DEFAULT_RULES.maxAgeS) * 1000;
}

/** An entry for whatever a follower lacks of the position, at today's price. Undefined if the leader could not be priced. */
export function topUpOf(position: LeaderPosition, reading: LeaderReading, enterByMs: number): Entry | undefined {
  const { id, symbol, side, lots } = position;
  const { info, markets, nowMs: madeMs } = reading;
  const { spec, tick } = markets.get(symbol) ?? {};
  if (!info || !spec || !tick) return undefined;
  const price = dealingPrice(side, tick);
  return {
    kind: 'align',
    madeMs,
    enterByMs,
    fill: { position: id, side, lots, price, leader: figuresOf(info, spec), topUp: true },
  };
}
