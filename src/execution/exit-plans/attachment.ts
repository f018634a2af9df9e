/**
 * Which exit plans belong to which positions. Rules are stored with an entry, or with a position that had none or that
 * holds lots of no entry. However many rows that makes, a position follows one plan: they are read and changed together.
 */
import { isAutomation } from '../../platform/principal.js';
import { isDeepStrictEqual } from 'node:util';
import { hasRules, mergeRules, type ExitRules } from '../../trading/exit-rules.js';
import type { Position } from '../../trading/records.js';
import type { LaneReading } from '../lanes/lane-reader.js';
import type { Holding, Lane } from '../lanes/ownership.js';
import type { ExitPlan } from './exit-plan.entity.js';

/** Of those that are attached to a position. The plans of entries are bounded by `MAX_OWNED`. */
export const MAX_POSITION_PLANS = 500;

export interface LanePlans {
  accountId: string;
  lane: Lane;
  netting: boolean;
  stored: readonly ExitPlan[];
}

/** The one plan that a position or a pending order follows. */
export type FollowedPlan = Pick<ExitPlan, 'target' | 'owner' | 'rules' | 'pipSize'>;

/** An open position with the plan that applies to it. */
export interface ManagedPosition extends FollowedPlan {
  position: Position;
  /** The part of it that the plan covers. */
  lots: number;
  /** For its closes. */
  comment: string;
}

/** The entries in a position, or the one of a pending order. */
export interface Subject {
  position?: Pick<Position, 'identifier' | 'type'>;
  holdings: readonly Holding[];
}

function plansOf(plans: readonly ExitPlan[], holdings: readonly Holding[]): ExitPlan[] {
  return holdings.flatMap(({ key }) => plans.find((plan) => plan.attachedTo === 'entry' && plan.target === key) ?? []);
}

function ownPlanOf(plans: readonly ExitPlan[], position: Subject['position']): ExitPlan | undefined {
  return plans.find(
    ({ target, side, rules }) => target === position?.identifier && side === position.type && hasRules(rules),
  );
}

/** What is left of a hook's or a copier's plan that was cleared only removes rules, and must not remove someone else's. */
function isSpentPlan({ owner, rules }: ExitPlan): boolean {
  return isAutomation(owner.kind) && !hasRules(rules);
}

/** The rules of one lane's entries in a position. A netted one can have several, and then the later ones' rules win. */
export function rulesOf(plans: readonly ExitPlan[], holdings: readonly Holding[]): ExitRules {
  return mergeRules(plansOf(plans, holdings).map(({ rules }) => rules));
}

export function planFollowedBy({ position, holdings }: Subject, plans: readonly ExitPlan[]): FollowedPlan | undefined {
  const own = ownPlanOf(plans, position);
  const entries = plansOf(plans, holdings);
  const oldestFirst = own
    ? [...entries.filter((plan) => !isSpentPlan(plan)), own].sort((a, b) => +a.createdAt - +b.createdAt)
    : entries;
  const rules = mergeRules(oldestFirst.map((plan) => plan.rules));
  const last = oldestFirst.findLast((plan) => hasRules(plan.rules));
  return last && hasRules(rules) ? { target: last.target, owner: last.owner, pipSize: last.pipSize, rules } : undefined;
}

/** The plans to store so that these entries have `rules`, on top of those that they have already. */
export function attachRules(
  rules: ExitRules,
  holdings: readonly Holding[],
  { accountId, lane, netting, stored }: LanePlans,
): ExitPlan[] {
  const { symbol, pipSize } = lane;
  return holdings.flatMap(({ key, side, madeAtMs }): ExitPlan[] => {
    const before = stored.find(({ target }) => target === key);
    const after = { ...before?.rules, ...rules };
    // Rules that only remove something are worth storing only where an earlier entry may share the position.
    const matters = before !== undefined || hasRules(after) || (netting && lane.holdings[0]?.key !== key);
    if (!matters || isDeepStrictEqual(after, before?.rules ?? {})) return [];
    const { owner } = before && hasRules(before.rules) ? before : lane;
    const createdAt = new Date(madeAtMs);
    return [{ accountId, target: key, attachedTo: 'entry', owner, symbol, side, pipSize, rules: after, createdAt }];
  });
}

/** The plans to store so that a position or an order follows `rules`, and those of its rules that they do not name. */
export function changeRules(rules: ExitRules, subject: Subject, on: LanePlans, now: Date): ExitPlan[] {
  const { position, holdings } = subject;
  const { accountId, lane, stored } = on;
  const own = ownPlanOf(stored, position);
  const changedOwn = own && Object.keys(rules).length > 0 ? [{ ...own, rules: { ...own.rules, ...rules } }] : [];
  const owned = holdings.filter(({ unowned }) => !unowned);
  if (!lane.wholeAccount || !position) return [...attachRules(rules, owned, on), ...changedOwn];

  const planned = owned.filter((holding) => plansOf(stored, [holding]).some((plan) => !isSpentPlan(plan)));
  const changed = [...attachRules(rules, planned, on), ...changedOwn];
  const followed = planFollowedBy(subject, stored);
  const all = { ...followed?.rules, ...rules };
  if (own !== undefined || !hasRules(rules) || planned.length === holdings.length) return changed;
  const { owner, pipSize } = followed ?? lane;
  const place = { accountId, attachedTo: 'position', target: position.identifier, side: position.type } as const;
  // A ladder's closes are kept for as long as a plan that is older than they are.
  const createdAt = plansOf(stored, planned).at(-1)?.createdAt ?? now;
  return [...changed, { ...place, owner, symbol: lane.symbol, pipSize, rules: all, createdAt }];
}

export function managedPositions(
  plans: readonly ExitPlan[],
  { lanes, positions }: Pick<LaneReading, 'lanes' | 'positions'>,
): ManagedPosition[] {
  const shares = lanes.flatMap(({ lane, positions: owned }) => owned.map((each) => ({ ...each, comment: lane.tag })));
  const whole = positions
    .filter((position) => ownPlanOf(plans, position))
    .map((position) => {
      const inIt = shares.filter((share) => share.position.identifier === position.identifier);
      return { position, lots: position.volume, comment: '', holdings: inIt.flatMap(({ holdings }) => holdings) };
    });
  return [...shares.filter(({ position }) => !ownPlanOf(plans, position)), ...whole].flatMap((subject) => {
    const plan = planFollowedBy(subject, plans);
    return plan ? { ...plan, position: subject.position, lots: subject.lots, comment: subject.comment } : [];
  });
}

/** For a plan that is attached to a position. A netted position that has been reversed keeps its identifier, but not its plan. */
export function positionOf({ target, side }: ExitPlan, positions: readonly Position[]): Position | undefined {
  return positions.find(({ identifier, type }) => identifier === target && type === side);
}

export function isPositionPlan({ attachedTo, rules }: ExitPlan): boolean {
  return attachedTo === 'position' && hasRules(rules);
}

export function positionPlanCount(plans: readonly ExitPlan[]): number {
  return plans.filter(isPositionPlan).length;
}
