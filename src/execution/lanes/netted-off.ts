/**
 * A script that turns round fires an `open` of the new side and a `close` of the old one together, and they can arrive
 * in either order. On a netting account an `open` that comes first only closes the old position, and the `close` then
 * finds nothing. So such an entry is kept for a moment, and the `close` opens what it used up.
 */
import Big from 'big.js';
import { difference } from '../../trading/grid.js';
import { opposite } from '../../trading/vocabulary.js';
import { firedAfter, type Firing } from '../instructions/firing.js';
import type { Portion } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import { scopeOf } from '../instructions/scope.js';
import { overlap } from './marks.js';
import type { NettedOff, Ownership } from './ownership.js';

/** A sender's time may have only whole seconds, so two instructions of one moment can differ by one. */
const TOGETHER_BY_SENDER_MS = 1000;
const TOGETHER_BY_ARRIVAL_MS = 2000;
const MAX_KEPT = 20;

/** It replaces an earlier attempt of the same instruction. Those that are too old to open anything go. */
export function withNettedOff(ownership: Ownership, entry: NettedOff, nowMs: number): Ownership {
  const kept = (ownership.nettedOff ?? []).filter(
    ({ job }) => job.enterByMs >= nowMs && job.firing.id !== entry.job.firing.id,
  );
  return { ...ownership, nettedOff: [...kept, entry].slice(-MAX_KEPT) };
}

export function withoutNettedOff(ownership: Ownership, gone: readonly NettedOff[]): Ownership {
  if (gone.length === 0) return ownership;
  return {
    ...ownership,
    nettedOff: ownership.nettedOff?.filter((entry) => !gone.some(({ key }) => key === entry.key)),
  };
}

/** An instruction that states the lane's whole position opens what is due itself, so a `close` after it must add nothing. */
export function supersededBy({ nettedOff = [] }: Ownership, job: DeliveryJob): NettedOff[] {
  const { action } = job.instruction;
  return action === 'reverse' || action === 'strategy' ? nettedOff.filter((entry) => isInScope(entry, job)) : [];
}

/** The entries, all of one lane, whose own position this exit would have left standing on a hedging account. */
export function nettedOffFor({ nettedOff = [] }: Ownership, exit: DeliveryJob): NettedOff[] {
  const { instruction, firing } = exit;
  if (instruction.action !== 'close' && instruction.action !== 'close_all') return [];
  const side = instruction.action === 'close' ? (instruction.side ?? null) : null;
  const due = nettedOff.filter((entry) => {
    const closesOld = overlap(side, opposite(entry.side)) && !firedAfter(entry.oldFiring, firing);
    const leavesNew =
      firedAfter(entry.job.firing, firing) || (side !== null && firedTogether(entry.job.firing, firing));
    return isInScope(entry, exit) && closesOld && leavesNew;
  });
  const [first] = due;
  return due.filter((entry) => entry.side === first?.side && isInScope(entry, first.job));
}

function isInScope({ job }: NettedOff, { owner, instruction }: DeliveryJob): boolean {
  const [own, other] = [scopeOf(job.instruction), scopeOf(instruction)];
  return job.owner.id === owner.id && overlap(own.tag, other.tag) && overlap(own.ticker, other.ticker);
}

function firedTogether(a: Firing, b: Firing): boolean {
  if (a.sentAtMs !== undefined && b.sentAtMs !== undefined)
    return Math.abs(a.sentAtMs - b.sentAtMs) <= TOGETHER_BY_SENDER_MS;
  return Math.abs(a.receivedMs - b.receivedMs) <= TOGETHER_BY_ARRIVAL_MS;
}

/** Of the `nettedLots` that the entry closed, those that the exit was to close. It has closed `closedLots` itself. */
export function lotsToReopen(
  nettedLots: number,
  portion: Portion | undefined,
  closedLots: number,
  multiplier = 1,
): number {
  if (!portion) return nettedLots;
  if (portion.kind === 'percent') return Big(nettedLots).times(portion.value).div(100).toNumber();
  const lacking = difference(Big(portion.value).times(multiplier).toNumber(), closedLots);
  return Math.max(0, Math.min(nettedLots, lacking));
}
