/** What an exit means for the rest of its instruction, and for the strategy that sent it. */
import Big from 'big.js';
import { sum } from '../../trading/grid.js';
import { opposite, type Side } from '../../trading/vocabulary.js';
import { firedAfter } from '../instructions/firing.js';
import type { DeliveryJob } from '../instructions/job.js';
import { scopeOf } from '../instructions/scope.js';
import { laterMarks } from '../lanes/marks.js';
import { lotsToReopen } from '../lanes/netted-off.js';
import { addOrder } from '../lanes/order-totals.js';
import { isSameLane, withLane, type Lane, type NettedOff, type Ownership } from '../lanes/ownership.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { heldSides } from '../planning/entry-room.js';
import { exitGoalOf } from '../planning/exit-round.js';
import { disagreement, fillOf } from '../planning/strategy.js';
import type { DeliveryRun, RunChange } from './delivery-run.js';

function lotsClosedBy({ progress, wouldClose }: DeliveryRun): number {
  return sum([...Object.values(progress.closedLots), ...wouldClose.values()]);
}

/** On a netting account these entries closed what the exit was to close. The last of them now opens those lots again. */
export function reopen(run: DeliveryRun, entries: readonly NettedOff[], nettedLots: number): RunChange | undefined {
  const { instruction, settings, barred, dry } = run.job;
  const { job, side } = entries.at(-1) ?? {};
  const value = lotsToReopen(nettedLots, exitGoalOf(instruction).portion, lotsClosedBy(run), settings.multiplier);
  if (value === 0 || !side || job?.instruction.action !== 'open') return undefined;

  const reopening: DeliveryJob = {
    ...job,
    instruction: { ...job.instruction, size: { kind: 'lots', value } },
    // These lots have been through the multiplier once.
    settings: { ...job.settings, multiplier: 1 },
    barred,
    dry,
  };
  const note = `The ${side} of ${run.wording.instruction} ${job.firing.id} came first, and went to close the ${opposite(side)} position. It opens ${value} lots now.`;
  return { note, progress: { reopening } };
}

/** Adds the order to its strategy's total, and works out how much of it is left to open. */
export function countOrder(run: DeliveryRun, found: readonly Lane[]): RunChange {
  const { owner, instruction, settings } = run.job;
  const closed = Big(lotsClosedBy(run))
    .div(settings.multiplier ?? 1)
    .toNumber();
  const lanes = run.ownership.lanes.filter((lane) => found.some((other) => isSameLane(other, lane)));
  const isHeld = (side: Side) => lanes.some(({ holdings }) => holdings.some((held) => held.side === side));
  const { ownership, opens } = addOrder(run.ownership, owner.id, instruction, { closed, isHeld });
  // An instruction that fired later has said where the strategy stands now.
  const isOutdated = laterMarks(run.ownership, run.job, scopeOf(instruction)).some(
    ({ kind, partial }) => kind === 'entry' || (kind === 'close' && !partial),
  );
  const change: RunChange = { progress: { opens }, ownership: isOutdated ? run.ownership : ownership };
  if (opens === undefined || instruction.action !== 'reverse' || opens === instruction.size?.value) return change;
  const note = `The quantity, ${instruction.size?.value ?? 0}, also covers the strategy's old position. ${opens} of it opens.`;
  return { ...change, note };
}

/** Forgets a position that the strategy has left, and remembers the new size of one that it has `reduced`. */
export function followStrategy(run: DeliveryRun, found: readonly Lane[]): { ownership: Ownership; reduced: boolean } {
  const { instruction, firing } = run.job;
  let { ownership } = run;
  let reduced = false;
  for (const lane of run.ownership.lanes.filter((each) => found.some((other) => isSameLane(other, each)))) {
    if (instruction.action !== 'strategy' || !lane.strategy || firedAfter(lane.strategy.firing, firing)) continue;
    const fill = fillOf(instruction, lane.strategy);
    if (!fill?.memory) ownership = withLane(ownership, { ...lane, strategy: undefined });
    else if (fill.kind === 'reduction') {
      ownership = withLane(ownership, { ...lane, strategy: { ...fill.memory, firing, contracts: fill.contracts } });
      reduced = true;
    }
  }
  return { ownership, reduced };
}

/** A line for the trace, once, if the strategy believes that it holds something else than its lanes do. */
export function noteOnDisagreement(
  { job, progress, delivery }: DeliveryRun,
  lanes: readonly LiveLane[],
): string | undefined {
  if (job.instruction.action !== 'strategy' || progress.stepCount > 0) return undefined;
  const note = disagreement(job.instruction, heldSides(lanes));
  return delivery.trace.some(({ text }) => text === note) ? undefined : note;
}
