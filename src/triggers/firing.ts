/** What becomes of an account's waiting triggers when some of them are met. Pure. */
import type { Signal } from '../execution/instructions/signal.js';
import { isMet, type Gauge, type GaugeValue } from './gauge.js';
import type { CancelReason, Trigger } from './trigger.entity.js';

/** A gauge has been found at or beyond the nearest level that is waited for. */
export interface Crossing extends Gauge {
  /** Null when the last position has been closed, and the profit's return to zero has passed a level. */
  value: GaugeValue;
  atMs: number;
  /** The value just before. Undefined after a gap in watching. */
  before?: GaugeValue;
  /** A trigger was checked when it was made, so one that was made after this has not been left unwatched. */
  noGapSinceMs: number;
}

export interface Met {
  trigger: Trigger;
  atMs: number;
  value: number | null;
  /** It may have been met much earlier than `atMs`. */
  afterGap: boolean;
  /** The positions whose profit it watched are gone. Left waiting, it would fire on the first price of the next trade. */
  isVoid?: boolean;
}

/** The triggers that the crossing meets, in the order in which the value passed their levels. */
export function metBy(crossing: Crossing, waiting: readonly Trigger[]): Met[] {
  const { watches, symbol, value, atMs, before, noGapSinceMs } = crossing;
  const reached = value ?? 0;
  const passedBy = ({ above, below }: Trigger) => Math.abs(reached - (above ?? below ?? 0));
  return waiting
    .filter((trigger) => trigger.watches === watches && trigger.symbol === symbol && isMet(trigger, reached))
    .filter(({ createdAt, expiresAt }) => createdAt.getTime() <= atMs && atMs < expiresAt.getTime())
    .sort((a, b) => passedBy(b) - passedBy(a))
    .map((trigger) => {
      const wasSeenUnmet = before !== undefined && !isMet(trigger, before);
      const afterGap = !wasSeenUnmet && trigger.createdAt.getTime() < noGapSinceMs;
      return { trigger, atMs, value, afterGap, isVoid: value === null };
    });
}

/** The triggers whose time has come, the earliest first. `runningSinceMs` is when this process started. */
export function metByTime(nowMs: number, runningSinceMs: number, waiting: readonly Trigger[]): Met[] {
  return waiting
    .flatMap((trigger) => {
      const atMs = trigger.firesAt?.getTime() ?? Infinity;
      const isDue = atMs <= nowMs && nowMs < trigger.expiresAt.getTime();
      return isDue ? { trigger, atMs, value: null, afterGap: atMs < runningSinceMs } : [];
    })
    .sort((a, b) => a.atMs - b.atMs);
}

/** The level, and not the price that passed it, since a gap is a part of what the trader loses. */
export function signalOfTrigger({ watches, symbol, above, below, metAt }: Trigger): Signal {
  const level = watches === 'price' ? (above ?? below) : null;
  return { atMs: metAt?.getTime(), ...(level !== null && symbol !== null && { price: level, symbol }) };
}

export type Decision = { trigger: Trigger } & (
  { state: 'firing' | 'missed'; atMs: number; value: number | null } | { state: 'cancelled'; reason: CancelReason }
);

export function isSameGroup(a: Trigger, b: Trigger): boolean {
  return a.groupKey !== null && a.makerId === b.makerId && a.groupKey === b.groupKey;
}

/**
 * `met` is in the order in which things happened. The first of a group cancels the others. An entry that was missed
 * still came first, so it cancels the group's other entries, and leaves its exits and notices.
 */
export function decide(met: readonly Met[], waiting: readonly Trigger[], entriesSinceMs: number): Decision[] {
  const decisions = new Map<string, Decision>();
  for (const { trigger, atMs, value, afterGap, isVoid } of met) {
    if (decisions.has(trigger.id)) continue;
    if (isVoid) {
      decisions.set(trigger.id, { trigger, state: 'cancelled', reason: 'positions_closed' });
      continue;
    }
    const isMissed = trigger.action === 'open' && (afterGap || atMs < entriesSinceMs);
    decisions.set(trigger.id, { trigger, state: isMissed ? 'missed' : 'firing', atMs, value });
    for (const other of waiting) {
      const loses = isSameGroup(trigger, other) && (!isMissed || other.action === 'open');
      if (loses && !decisions.has(other.id))
        decisions.set(other.id, { trigger: other, state: 'cancelled', reason: 'group' });
    }
  }
  return [...decisions.values()];
}
