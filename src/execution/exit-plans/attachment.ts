/** Which exit plans belong to which positions. */
import { isDeepStrictEqual } from 'node:util';
import { hasRules, mergeRules, type ExitRules } from '../../trading/exit-rules.js';
import type { Position } from '../../trading/records.js';
import type { LaneReading } from '../lanes/lane-reader.js';
import type { Holding, Lane } from '../lanes/ownership.js';
import type { ExitPlan } from './exit-plan.entity.js';

export interface LanePlans {
  accountId: string;
  lane: Lane;
  netting: boolean;
  stored: readonly ExitPlan[];
}

/** An open position with the plan that applies to it. */
export interface ManagedPosition extends Pick<ExitPlan, 'target' | 'owner' | 'rules' | 'pipSize'> {
  position: Position;
  /** The part of it that the plan covers. */
  lots: number;
  /** For its closes. */
  comment: string;
}

function plansOf(plans: readonly ExitPlan[], holdings: readonly Holding[]): ExitPlan[] {
  return holdings.flatMap(({ key }) => plans.find(({ target }) => target === key) ?? []);
}

/** The rules of one position. A netted one can have several entries, and then the later ones' rules win. */
export function rulesOf(plans: readonly ExitPlan[], holdings: readonly Holding[]): ExitRules {
  return mergeRules(plansOf(plans, holdings).map(({ rules }) => rules));
}

/** The plans to store so that these entries have `rules`, on top of those that they have already. */
export function attachRules(
  rules: ExitRules,
  holdings: readonly Holding[],
  { accountId, lane, netting, stored }: LanePlans,
): ExitPlan[] {
  const { owner, symbol, pipSize } = lane;
  return holdings.flatMap(({ key, side, madeAtMs }): ExitPlan[] => {
    const before = stored.find(({ target }) => target === key)?.rules;
    const after = { ...before, ...rules };
    // Rules that only remove something are worth storing only where an earlier entry may share the position.
    const matters = before !== undefined || hasRules(after) || (netting && lane.holdings[0]?.key !== key);
    if (!matters || isDeepStrictEqual(after, before ?? {})) return [];
    const createdAt = new Date(madeAtMs);
    return [{ accountId, target: key, attachedTo: 'entry', owner, symbol, side, pipSize, rules: after, createdAt }];
  });
}

export function managedPositions(plans: readonly ExitPlan[], { lanes, positions }: LaneReading): ManagedPosition[] {
  const byEntry = lanes.flatMap(({ lane, positions: owned }) =>
    owned.flatMap(({ position, lots, holdings }) => {
      const last = plansOf(plans, holdings).at(-1);
      return last ? { ...last, rules: rulesOf(plans, holdings), position, lots, comment: lane.tag } : [];
    }),
  );
  const byPosition = plans.flatMap((plan) => {
    const position = positionOf(plan, positions);
    return position ? { ...plan, position, lots: position.volume, comment: '' } : [];
  });
  return [...byEntry, ...byPosition].filter(({ rules }) => hasRules(rules));
}

/** For a plan that is attached to a position. A netted position that has been reversed keeps its identifier, but not its plan. */
export function positionOf({ target, side }: ExitPlan, positions: readonly Position[]): Position | undefined {
  return positions.find(({ identifier, type }) => identifier === target && type === side);
}
