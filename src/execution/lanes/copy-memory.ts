/** What a follower's lane is entitled to hold of its leader's positions. It is stored with the lanes. Pure. */
import Big from 'big.js';
import { sum, type VolumeRules } from '../../trading/grid.js';
import { lotsOnStep } from '../../trading/sizing.js';
import type { Side } from '../../trading/vocabulary.js';
import type { FollowedPosition } from '../instructions/copy.js';
import type { Firing } from '../instructions/firing.js';

/** Signed lots are above 0 for a long position, and below 0 for a short one. */
export interface CopyMemory {
  ownerId: string;
  tag: string;
  /** Of the latest instruction that said what the leader holds. */
  firing: Firing;
  shares: CopyShare[];
  /** Of the follower's symbol. Missing until something has been sized. */
  rules?: VolumeRules;
  /** The signed lots that the lane holds at least, unless someone else has closed some. */
  kept: number;
  /** The account's, at the latest instruction. */
  killEpoch: number;
}

/** The follower's share of one of the leader's positions. */
export interface CopyShare {
  position: string;
  side: Side;
  leaderLots: number;
  /** Those of the leader's lots that have been copied. An add that was too late, for one, has not. */
  copiedLots: number;
  /** The follower's lots for those. They are not rounded, so that rounding does not add up over partial closes. */
  lots: number;
  /** The follower closed some or all of it by itself, so nothing more of it is opened. */
  ended?: true;
}

/** What one fill adds to a share. */
export type CopyPart = Pick<CopyShare, 'position' | 'copiedLots' | 'lots'>;

export function signed(side: Side, lots: number): number {
  return side === 'buy' ? lots : 0 - lots;
}

export function sideOfLots(signedLots: number): Side | undefined {
  return signedLots === 0 ? undefined : signedLots > 0 ? 'buy' : 'sell';
}

/** Rounded down to what the broker takes. */
export function tradableLots(lots: number, rules: VolumeRules | undefined): number {
  const onStep = rules ? lotsOnStep(lots, rules) : 0;
  return rules && onStep >= rules.volume_min ? onStep : 0;
}

/** The signed lots that the lane is to hold. Each share is rounded by itself, as it is on a hedging account. */
export function netLots(memory: Pick<CopyMemory, 'shares' | 'rules'> | undefined): number {
  const { shares = [], rules } = memory ?? {};
  const net = sum(shares.map(({ side, lots }) => signed(side, tradableLots(lots, rules))));
  return rules && Math.abs(net) >= rules.volume_min ? net : 0;
}

/** Those of the leader's positions on this side of which the lane has a share that is large enough to trade. */
export function copiedOn(
  side: Side,
  positions: readonly FollowedPosition[],
  { shares, rules }: CopyMemory,
): FollowedPosition[] {
  const isCopied = (id: string) =>
    shares.some(({ position, lots }) => position === id && tradableLots(lots, rules) > 0);
  return positions.filter((each) => each.side === side && isCopied(each.id));
}

/** As much of `held` as `net` allows. Both are signed. */
export function within(held: number, net: number): number {
  if (sideOfLots(held) !== sideOfLots(net)) return 0;
  return Math.abs(held) < Math.abs(net) ? held : net;
}

/** A share shrinks by the fraction that the leader has closed. It grows only by a fill that is copied. */
export function sharesAfter(shares: readonly CopyShare[], positions: readonly FollowedPosition[]): CopyShare[] {
  return positions.map(({ id: position, side, lots: leaderLots }) => {
    const known = shares.find((share) => share.position === position);
    if (!known) return { position, side, leaderLots, copiedLots: 0, lots: 0 };
    if (leaderLots >= known.leaderLots) return { ...known, leaderLots };
    const left = Big(leaderLots).div(known.leaderLots);
    return { ...known, leaderLots, copiedLots: times(known.copiedLots, left), lots: times(known.lots, left) };
  });
}

/**
 * Takes note of what the lane is seen to hold. Less than it kept means that its owner, a stop or a limit has closed
 * some. Its shares then end, and are cut to what is left, so that the rest still closes with the leader.
 */
export function afterSeeing(memory: CopyMemory, held: number): CopyMemory {
  if (within(held, memory.kept) === memory.kept) return memory;
  const [left, net] = [Math.abs(within(held, memory.kept)), Math.abs(netLots(memory))];
  const cut = left === 0 ? Big(0) : left < net ? Big(left).div(net) : Big(1);
  const end = (share: CopyShare): CopyShare =>
    share.lots === 0 ? share : { ...share, lots: times(share.lots, cut), ended: true };
  return { ...memory, shares: memory.shares.map(end), kept: within(held, memory.kept) };
}

/** A kill switch ends every share, even those that hedge each other and so left it nothing to close. */
export function atKillEpoch(memory: CopyMemory, killEpoch: number): CopyMemory {
  if (memory.killEpoch === killEpoch) return memory;
  const shares = memory.shares.map((share): CopyShare =>
    share.lots === 0 ? share : { ...share, lots: 0, ended: true },
  );
  return { ...memory, shares, kept: 0, killEpoch };
}

export function withPart(memory: CopyMemory, part: CopyPart): CopyMemory {
  return withShare(memory, part.position, ({ copiedLots, lots }) => ({
    copiedLots: sum([copiedLots, part.copiedLots]),
    lots: sum([lots, part.lots]),
  }));
}

/** An order on its way. Its part is kept as fractions of its share, which hold if the leader closes some meanwhile. */
export interface SentCopy {
  /** Signed. */
  orderLots: number;
  fractions?: CopyPart;
}

/** `memory` has the part in it already. */
export function fractionsOf({ shares }: CopyMemory, part: CopyPart): CopyPart {
  const { copiedLots = 0, lots = 0 } = shares.find(({ position }) => position === part.position) ?? {};
  const fraction = (some: number, all: number) => (all === 0 ? 0 : Big(some).div(all).toNumber());
  return { ...part, copiedLots: fraction(part.copiedLots, copiedLots), lots: fraction(part.lots, lots) };
}

/** What did not fill is taken out of its share again, so that later closes are fractions of what the lane really has. */
export function afterOrder(memory: CopyMemory, { orderLots, fractions }: SentCopy, filledLots: number): CopyMemory {
  const unfilled = Big(1).minus(Big(filledLots).div(Math.abs(orderLots)));
  const without = (all: number, fraction: number) => times(all, Big(1).minus(unfilled.times(fraction)));
  const settled = !fractions
    ? memory
    : withShare(memory, fractions.position, ({ copiedLots, lots }) => ({
        copiedLots: without(copiedLots, fractions.copiedLots),
        lots: without(lots, fractions.lots),
      }));
  const kept = sum([memory.kept, Math.sign(orderLots) * filledLots]);
  return { ...settled, kept: within(kept, netLots(settled)) };
}

export function withShare(
  memory: CopyMemory,
  position: string,
  change: (share: CopyShare) => Partial<CopyShare>,
): CopyMemory {
  const shares = memory.shares.map((share) => (share.position === position ? { ...share, ...change(share) } : share));
  return { ...memory, shares };
}

function times(lots: number, factor: Big): number {
  return factor.times(lots).toNumber();
}
