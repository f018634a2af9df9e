/** How the phases of a delivery keep a follower's shares, for a `copy` instruction. Pure. */
import { sum } from '../../trading/grid.js';
import { widestLevels } from '../../trading/stops.js';
import { SIDES } from '../../trading/vocabulary.js';
import { firedAfter } from '../instructions/firing.js';
import type { CopyInstruction, ModifyInstruction } from '../instructions/instruction.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import { scopeOf } from '../instructions/scope.js';
import {
  afterOrder,
  afterSeeing,
  atKillEpoch,
  copiedOn,
  netLots,
  sharesAfter,
  sideOfLots,
  signed,
  within,
  type CopyMemory,
} from '../lanes/copy-memory.js';
import { laterMarks, withMarkOf } from '../lanes/marks.js';
import { copyOf, withCopy, withoutCopy } from '../lanes/ownership.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { LEADER_CLOSED } from '../planning/copy-plan.js';
import { heldLots } from '../planning/entry-room.js';
import type { ExitGoal } from '../planning/exit-round.js';
import { applyChanges, type DeliveryRun, type RunChange } from './delivery-run.js';

export const NO_COPY = verdict('nothing_open', 'The follower holds no copy of this position.');
const NOTHING_DUE = verdict('already_there', 'The follower holds no more than its share, or too little more to close.');
const LEVELS_STAY = verdict(
  'already_there',
  "This copy stands for several of the leader's positions, and not all of them have that level, so it stays as it is.",
);

export function memoryOf({ ownership, job: { owner, instruction } }: DeliveryRun): CopyMemory | undefined {
  return instruction.action === 'copy' ? copyOf(ownership, owner.id, instruction.tag) : undefined;
}

/** Stores what the leader holds, once. From then on every delivery of the lane goes by that, however old it is itself. */
export function recordStatement(run: DeliveryRun, instruction: CopyInstruction): RunChange[] {
  const { job, progress, ownership } = run;
  if (progress.copy) return [];
  const { tag, positions, fill } = instruction;
  const [stored, { killEpoch }] = [memoryOf(run), run.account];
  const known = stored && atKillEpoch(stored, killEpoch);
  const later = laterMarks(ownership, job, scopeOf(instruction)).filter(({ ownerId }) => ownerId === job.owner.id);
  const isOvertaken = later.some(({ kind }) => kind === 'close') || (known && firedAfter(known.firing, job.firing));
  const unchanged = { progress: { copy: { change: 0 } } };
  if (isOvertaken) return [unchanged];
  if (positions.length === 0) {
    const marked = withMarkOf(withoutCopy(ownership, job.owner.id, tag), job, { kind: 'close', side: null });
    return [{ ...unchanged, ownership: marked }];
  }
  if (!known && !fill) return [unchanged];

  const shares = sharesAfter(known?.shares ?? [], positions);
  const memory = { ownerId: job.owner.id, tag, kept: 0, killEpoch, ...known, firing: job.firing, shares };
  const change = sum([netLots(memory), -netLots(known)]);
  return [{ ownership: withCopy(ownership, memory), progress: { copy: { change } } }];
}

/** The lane's signed lots. */
export function heldBy(run: DeliveryRun, lanes: readonly LiveLane[]): number {
  return sum(SIDES.map((side) => signed(side, heldLots(lanes, side, run.wouldClose))));
}

/** Whether the terminal's lists account for all of the lane, so that lots that are not there are really gone. */
export function isCertain(lanes: readonly LiveLane[]): boolean {
  return lanes.every(
    ({ missing, unresolved, positions }) =>
      missing.length + unresolved.length === 0 && positions.every(({ estimated }) => !estimated),
  );
}

/** Ends the shares of a lane that someone else has closed. */
export function noticeOwnClose(run: DeliveryRun, lanes: readonly LiveLane[]): RunChange {
  const known = memoryOf(run);
  const memory = known && isCertain(lanes) ? afterSeeing(known, heldBy(run, lanes)) : known;
  if (!memory || memory === known) return {};
  const note = 'The follower has closed some or all of this copy by itself. Nothing more of it will be opened.';
  return { note, ownership: withCopy(run.ownership, memory) };
}

/** Before an exit is planned. `kept` is lowered with its closes, so that they are not taken for the follower's own. */
export function followLeader(run: DeliveryRun, lanes: readonly LiveLane[]): RunChange[] {
  const noticed = noticeOwnClose(run, lanes);
  const memory = memoryOf(applyChanges(run, [noticed]));
  if (!memory) return [];
  return [noticed, { ownership: withCopy(run.ownership, { ...memory, kept: within(memory.kept, netLots(memory)) }) }];
}

export function copyExitGoal(run: DeliveryRun): ExitGoal {
  const net = netLots(memoryOf(run));
  const close = SIDES.filter((side) => side !== sideOfLots(net));
  return { close, cancel: [], wholeLane: true, ...(net !== 0 && { keepsLots: Math.abs(net) }) };
}

/** Why the delivery ends after its exit. Undefined if it goes on to open: a fill, or lots that a hedge had taken off. */
export function whyNoEntry(run: DeliveryRun, { fill }: CopyInstruction): Verdict | undefined {
  const { copy, revived } = run.progress;
  const side = sideOfLots(netLots(memoryOf(run)));
  const grows = side !== undefined && side === sideOfLots(copy?.change ?? 0);
  if (!revived && (grows || (fill && !copy?.counted))) return undefined;
  return side ? NOTHING_DUE : NO_COPY;
}

export function refuseUnfollowed(run: DeliveryRun): Verdict | undefined {
  return run.job.instruction.action === 'copy' && !memoryOf(run) ? LEADER_CLOSED : undefined;
}

/** Turns a copier's change into prices. A copy of several positions gets their widest levels. */
export function withLeaderLevels(
  { ownership, job }: DeliveryRun,
  change: ModifyInstruction,
): ModifyInstruction | Verdict {
  const { follows, tag = '' } = change;
  if (!follows) return change;
  const memory = copyOf(ownership, job.owner.id, tag);
  const side = sideOfLots(netLots(memory));
  const copied = memory && side ? copiedOn(side, follows.positions, memory) : [];
  if (!side || copied.length === 0) return NO_COPY;
  const widest = widestLevels(side, copied);
  const levelOf = (name: 'sl' | 'tp'): ModifyInstruction['sl'] => {
    if (!follows.levels.includes(name)) return undefined;
    if (widest[name] > 0) return { unit: 'price', value: widest[name] };
    return copied.every((position) => position[name] === 0) ? 'clear' : undefined;
  };
  const [sl, tp] = [levelOf('sl'), levelOf('tp')];
  return (sl ?? tp) ? { ...change, side, sl, tp } : LEVELS_STAY;
}

/** Once the order of a copy has ended, with or without a fill. */
export function settleCopy(run: DeliveryRun, filledLots: number): RunChange {
  const [memory, sent] = [memoryOf(run), run.progress.entry?.copy];
  return memory && sent ? { ownership: withCopy(run.ownership, afterOrder(memory, sent, filledLots)) } : {};
}
