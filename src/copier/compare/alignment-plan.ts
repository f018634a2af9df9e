/** The orders that would bring followers into line, and the deliveries that carry them out. Pure. */
import { verdict } from '../../execution/instructions/reasons.js';
import { sha256 } from '../../platform/secrets.js';
import { NO_TICKET } from '../../trading/records.js';
import { widensStop } from '../../trading/stops.js';
import type { Follower } from '../copier.entity.js';
import { CopyDraft } from '../leader/copy-draft.js';
import type { CopyEvent } from '../leader/copy-event.entity.js';
import type { LeaderPosition } from '../leader/leader-position.entity.js';
import type { LeaderReading } from '../leader/leader-reading.js';
import { topUpDeadlineMs, topUpOf } from '../leader/offers.js';
import { barOf } from '../leader/parties.js';
import type { AlignmentView } from './alignment.dto.js';
import { statusOf } from './comparison.view.js';
import { compareLanes, type ComparedLane, type Fix } from './lane-comparison.js';
import type { ReviewedOrder } from './review.entity.js';
import type { Standing } from './standing.js';

const ONLY_CLOSES = verdict('already_there', 'Only a close was reviewed, so nothing is opened.');

export interface PlannedFix {
  follower: Follower;
  name: string;
  lane: ComparedLane;
  fix: Fix;
  /** As a reviewed order's. */
  basis: string;
  /** The most that it may open. Left out in a preview. */
  approvedLots?: number;
}

export interface AlignmentPlan {
  /** Closes first, then levels, then entries. A follower takes them in this order. */
  fixes: PlannedFix[];
  left: AlignmentView['left'];
}

const RANKS = { close: -2, levels: -1 };

export function planAlignment(standing: Standing, reading: LeaderReading): AlignmentPlan {
  const { fixes, left }: AlignmentPlan = { fixes: [], left: [] };
  const onPurpose: AlignmentPlan['left'] = [];
  for (const each of standing.followers) {
    const { follower, account } = each;
    const whose = { account: follower.accountId, name: account.name };
    if (!each.live) {
      left.push({ ...whose, symbol: null, message: 'Its terminal cannot be read, so nothing is sent to it.' });
      continue;
    }
    for (const lane of compareLanes(each, standing)) {
      const { symbol } = lane;
      for (const difference of lane.differences) {
        const { fix, message } = difference;
        if (!fix) (statusOf(difference) === 'in_line' ? onPurpose : left).push({ ...whose, symbol, message });
        else if (fix.action === 'open' && !topUpOf(fix.position, reading, 0))
          left.push({
            ...whose,
            symbol,
            message: "The leader's terminal has no price for it, so no copy can be sized.",
          });
        else fixes.push({ follower, name: account.name, lane, fix, basis: basisOf(follower, lane, fix) });
      }
    }
  }
  // Entries go by position, so that every lane's events rise: it would take an earlier one for overtaken.
  const places = new Map(standing.positions.map(({ id }, place) => [id, place]));
  const rank = ({ fix }: PlannedFix) =>
    fix.action === 'open' ? (places.get(fix.position.id) ?? 0) : RANKS[fix.action];
  return { fixes: fixes.toSorted((a, b) => rank(a) - rank(b)), left: [...left, ...onPurpose] };
}

function basisOf({ accountId, terms }: Follower, { tag, held, target }: ComparedLane, fix: Fix): string {
  const { action, side, tp } = fix;
  const particulars = action === 'open' ? [fix.position.id, fix.position.lots] : action === 'levels' ? fix.names : [];
  return sha256(JSON.stringify([accountId, terms, tag, held?.lots, target.lots, action, side, tp, particulars]));
}

/**
 * The fixes of these orders, or the first order that no longer fits. A stop that has tightened since still fits, or a
 * leader with a trailing stop could never be caught up with.
 */
export function fitReviewed(
  orders: readonly ReviewedOrder[],
  fixes: readonly PlannedFix[],
): PlannedFix[] | { misfit: ReviewedOrder } {
  const byBasis = new Map(fixes.map((planned) => [planned.basis, planned]));
  const fitting: PlannedFix[] = [];
  for (const order of orders) {
    const planned = byBasis.get(order.basis);
    if (!planned || widensStop({ type: order.side, sl: order.sl ?? 0 }, planned.fix.sl)) return { misfit: order };
    fitting.push({ ...planned, approvedLots: order.lots });
  }
  return fitting;
}

/** The draft has one delivery for each fix, in their order. */
export function draftOf(standing: Standing, reading: LeaderReading, fixes: readonly PlannedFix[], review: string) {
  const draft = new CopyDraft(standing, reading.nowMs);
  const enterByMs = topUpDeadlineMs(draft.nowMs, draft.copier.rules);
  // Followers share a line of the log for each position and action.
  const events = new Map<string, CopyEvent>();
  const eventFor = (position: LeaderPosition, { action }: Fix, price?: number) => {
    const key = `${action} ${position.id}`;
    const event = events.get(key) ?? draft.log('align', position, draft.nowMs, { price });
    events.set(key, event);
    return event;
  };

  for (const { follower, lane, fix, approvedLots } of fixes) {
    const { accountId } = follower;
    if (fix.action === 'open') {
      const known = draft.find(fix.position.id) ?? fix.position;
      const position = draft.keep({ ...known, links: { ...known.links, [accountId]: fix.link } });
      const fill = topUpOf(position, reading, enterByMs)?.fill;
      const terms = { fill, fillId: `${review} ${position.id}`, enterByMs, approvedLots };
      draft.state(eventFor(position, fix, fill?.price), follower, fix.link, terms);
      continue;
    }
    const position = lane.positions.find(({ links }) => accountId in links) ?? outlived(lane, fix);
    const link = position.links[accountId] ?? { tag: lane.tag, reverse: false };
    if (fix.action === 'close') draft.state(eventFor(position, fix), follower, link, { barred: ONLY_CLOSES });
    else {
      const tightensOnly = barOf(draft.copier, follower, standing.parties);
      draft.passLevels(eventFor(position, fix), follower, link, { levels: fix.names, tightensOnly });
    }
  }
  return draft;
}

/** Stands in the log for a position that the leader has closed, and that the copier has forgotten. */
function outlived({ tag, stored, symbol }: ComparedLane, { side }: Fix): LeaderPosition {
  const named = { id: tag, identifier: NO_TICKET, symbol: stored?.chartNames[0] ?? symbol, side };
  return { ...named, lots: 0, sl: 0, tp: 0, changedMsc: 0, author: 'hand', magic: '0', links: {}, awaitingStop: [] };
}
