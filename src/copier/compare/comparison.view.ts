/** Sets a leader and its followers side by side, in few enough words for a chat. Pure. */
import { sideOfLots } from '../../execution/lanes/copy-memory.js';
import { wireTicket } from '../../platform/api/fields.js';
import { roundMoney, sum } from '../../trading/grid.js';
import { counted } from '../../wording/for-person.js';
import type { ComparedCopy, ComparedFollower, ComparisonView, LeaderPositionView } from './comparison.dto.js';
import { compareLanes, type ComparedLane, type Difference } from './lane-comparison.js';
import { isLeaderAhead, type FollowerStanding, type Standing } from './standing.js';

/** For each follower that may be listed. Fewer followers share the same number. */
const COPIES_PER_FOLLOWER = 3;
const MAX_DIFFERENCES = 10;

type Status = ComparedFollower['status'];
const WORST_FIRST: readonly Status[] = ['differs', 'unknown', 'on_its_way', 'in_line'];

const LEADER_UNREAD = "The leader's terminal cannot be read, so its positions are as they were last seen.";
export const LEADER_AHEAD = 'The leader has made a trade that the copier has yet to take up.';

/** What is left out on purpose keeps no follower from being in line. */
export function statusOf({ code }: Difference): Status {
  if (code === 'filtered' || code === 'is_copy') return 'in_line';
  if (code === 'terminal_away') return 'unknown';
  return code === 'on_its_way' ? code : 'differs';
}

const worstOf = (statuses: Status[]) => WORST_FIRST.find((status) => statuses.includes(status)) ?? 'in_line';
const statusOfLane = ({ differences }: ComparedLane) => worstOf(differences.map(statusOf));

/** Keeps the order of the items. If there are too many, those that are most in line are left out. */
function worst<Item>(items: readonly Item[], count: number, status: (item: Item) => Status): Item[] {
  const rank = (item: Item) => WORST_FIRST.indexOf(status(item));
  const kept = new Set(items.toSorted((a, b) => rank(a) - rank(b)).slice(0, count));
  return items.filter((item) => kept.has(item));
}

/** `limit` is the most followers to list. */
export function comparisonView(standing: Standing, limit: number, now: Date): ComparisonView {
  const { copier, leader, parties } = standing;
  const doubt = leader.reading ? isLeaderAhead(standing) && 'on_its_way' : 'unknown';
  const maxCopies = limit * COPIES_PER_FOLLOWER;
  const copiesEach = Math.floor(maxCopies / Math.min(limit, Math.max(1, standing.followers.length)));
  const all = standing.followers.map((follower) => followerView(follower, standing, doubt || 'in_line', copiesEach));
  const followers = worst(all, limit, ({ status }) => status);
  const positions = leaderPositions(standing);
  return {
    copier: copier.id,
    summary: [...(doubt ? [doubt === 'unknown' ? LEADER_UNREAD : LEADER_AHEAD] : []), tally(all)].join(' '),
    compared_at: now.toISOString(),
    leader: {
      account: copier.leaderId,
      name: parties.accounts.get(copier.leaderId)?.name ?? 'A removed account',
      terminal: leader.terminal,
      positions: positions.slice(0, maxCopies),
      more: Math.max(0, positions.length - maxCopies),
    },
    followers,
    more: all.length - followers.length,
  };
}

function leaderPositions({ leader, positions, entries }: Standing): LeaderPositionView[] {
  return (
    leader.reading?.positions.map(
      ({ identifier, symbol, type: side, volume: lots, price_open: price, sl, tp, profit }) => ({
        position: wireTicket(identifier),
        symbol,
        side,
        lots,
        price,
        ...levelsView({ sl, tp }),
        profit,
      }),
    ) ??
    positions.map(({ id, identifier, symbol, side, lots, sl, tp }) => {
      const price = entries.get(id)?.find(({ kind }) => kind === 'open')?.facts.price ?? null;
      return { position: wireTicket(identifier), symbol, side, lots, price, ...levelsView({ sl, tp }), profit: null };
    })
  );
}

export function levelsView({ sl = 0, tp = 0 }: { sl?: number; tp?: number } = {}) {
  return { sl: sl > 0 ? sl : null, tp: tp > 0 ? tp : null };
}

function tally(followers: readonly ComparedFollower[]): string {
  if (followers.length === 0) return 'The copier has no followers.';
  const words: Record<Status, [string, string]> = {
    differs: ['differs from the leader', 'differ from the leader'],
    unknown: ['cannot be compared now', 'cannot be compared now'],
    on_its_way: ['has a trade on its way', 'have trades on their way'],
    in_line: ['is in line', 'are in line'],
  };
  return WORST_FIRST.flatMap((status) => {
    const { length } = followers.filter((follower) => follower.status === status);
    return length > 0 ? `${counted(length, 'follower')} ${words[status][length === 1 ? 0 : 1]}.` : [];
  }).join(' ');
}

/** `atBest` is what can be said of any follower, given what is known of the leader. */
function followerView(standing: FollowerStanding, all: Standing, atBest: Status, maxCopies: number): ComparedFollower {
  const { follower, account, terminal } = standing;
  const lanes = compareLanes(standing, all);
  const status = terminal === 'connected' ? worstOf([atBest, ...lanes.map(statusOfLane)]) : 'unknown';
  const canAlign = atBest === 'in_line';
  const shown = worst(lanes, maxCopies, statusOfLane);
  return {
    account: follower.accountId,
    name: account.name,
    state: follower.state,
    terminal,
    status,
    summary: summaryOf(standing, lanes, status),
    alignable: canAlign && lanes.some(({ differences }) => differences.some(({ fix }) => fix)),
    copies: shown.map((lane) => copyView(lane, canAlign)),
    more: lanes.length - shown.length,
  };
}

function summaryOf({ terminal }: FollowerStanding, lanes: readonly ComparedLane[], status: Status): string {
  if (terminal !== 'connected')
    return `Its terminal ${terminal === 'slow' ? 'did not answer in time' : 'is not connected'}, so what it holds is not known.`;
  if (status === 'in_line') return 'It is in line with the leader.';
  const [first, ...others] = lanes.flatMap(({ symbol, differences }) =>
    differences.filter((each) => statusOf(each) === status).map(({ message }) => `${symbol}: ${message}`),
  );
  if (!first) return 'It is in line with the leader as the copier last saw it.';
  return others.length === 0 ? first : `${first} ${counted(others.length, 'more difference')} besides.`;
}

function copyView({ symbol, positions, target, held, differences }: ComparedLane, canAlign: boolean): ComparedCopy {
  const holding = (lots: number) => ({ side: sideOfLots(lots) ?? null, lots: Math.abs(lots) });
  return {
    positions: positions.map(({ identifier }) => wireTicket(identifier)),
    symbol,
    target: { ...holding(target.lots), ...levelsView(target) },
    held: held
      ? {
          ...holding(held.lots),
          ...levelsView(held.positions[0]?.position),
          positions: held.positions.map(({ position }) => wireTicket(position.ticket)),
          // Of a netted position that has the follower's own lots in it, the copy's part.
          profit: roundMoney(
            sum(held.positions.map(({ position, lots }) => (position.profit * lots) / position.volume)),
          ),
        }
      : null,
    differences: worst(differences, MAX_DIFFERENCES, statusOf).map(({ code, message, reason, position, fix }) => ({
      code,
      message,
      position: position ? wireTicket(position.identifier) : null,
      reason,
      alignable: canAlign && fix !== undefined,
    })),
  };
}
