/** What a `modify` does to each position and pending order of a lane. */
import { targetOf } from '../../orders/intents.js';
import { describeLadder, hasRules, type ExitRules } from '../../trading/exit-rules.js';
import { closingPrice, describeLevels, hasLevels, priceLevels, type Prices } from '../../trading/levels.js';
import type { Order, Position } from '../../trading/records.js';
import { tightensStop, widensStop } from '../../trading/stops.js';
import type { Name } from '../../wording/ids.js';
import { planFollowedBy, type FollowedPlan, type Subject } from '../exit-plans/attachment.js';
import type { ExitPlan } from '../exit-plans/exit-plan.entity.js';
import type { ModifyInstruction } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import { withAdvice } from '../instructions/owner.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import type { Holding } from '../lanes/ownership.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { positionBrief, type PlannedStep } from '../steps/step.js';
import { changeOfOrder, changeOfPosition } from './change-in-r.js';
import type { PlanContext } from './context.js';
import { exitRulesOf, lifetimeOf, placePending, refuseWhenLate, rulesOnOrder } from './entry-plan.js';
import { isEarlier, orderTypeOf } from './exit-round.js';
import { refuseLevels } from './levels.js';
import { clashesWith, loosensPlan, planClash, sharesPlans } from './plan-change.js';
import { describeUndoing } from './stop-undoing.js';
import { refuseUnitOfLevels } from './wrong-unit.js';

const NO_PLAN_ON_ORDER = verdict(
  'invalid_stops',
  'A pending order that was placed by hand or with place_order can be given a plan only once it has filled.',
);

const SHARED_WITH_FOLLOWER = verdict(
  'symbol_shared',
  "The follower has added lots of its own to this netted position, so the leader's levels are not set on it.",
);

export interface Modification extends Subject {
  /** The position's identifier or the order's ticket. */
  subject: string;
  position?: Position;
  /** Without a step, the broker has it as asked already. `problem` says why a part of the change is left out. */
  outcome: { step?: PlannedStep; rules: ExitRules; changesPlan: boolean; problem?: Verdict; target?: string } | Verdict;
}

export interface ModifyFacts {
  job: DeliveryJob;
  instruction: ModifyInstruction;
  delivery: string;
  context: PlanContext;
  /** The account's exit plans as they are stored. */
  exitPlans: readonly ExitPlan[];
  /** By id, for those whose plans the instruction cannot change. */
  ownerNames?: ReadonlyMap<string, Name>;
  /** By a position's identifier: the distance to the stop that it opened with, where its history shows one. */
  firstRisks?: ReadonlyMap<string, number>;
  /** By a position's identifier: what a break-even has to cover, in price. Read only where the stop may be widened. */
  costDistances?: ReadonlyMap<string, number>;
}

export function isModifiedBy(holding: Holding, job: DeliveryJob, { side }: ModifyInstruction): boolean {
  return isEarlier(holding, job.firing) && (side ?? holding.side) === holding.side;
}

export function planModify(live: LiveLane, facts: ModifyFacts): Modification[] {
  const { job, instruction } = facts;
  const { entry, only, sl, tp, trailing, breakEven, closeAtMs } = instruction;
  const concerned = (holding: Holding) => isModifiedBy(holding, job, instruction);
  // With `entry` the instruction is about pending orders, and its levels are theirs.
  const touchesPositions =
    !entry && (only ?? 'positions') === 'positions' && (sl ?? tp ?? trailing ?? breakEven ?? closeAtMs);

  return [
    ...live.positions
      .filter(({ holdings }) => touchesPositions && holdings.some(concerned))
      .map(({ position, holdings, lots, estimated }) => ({
        subject: position.identifier,
        position,
        holdings,
        outcome:
          lots < position.volume && !estimated && job.owner.kind === 'copier'
            ? SHARED_WITH_FOLLOWER
            : changePosition(position, holdings, facts),
      })),
    ...live.orders
      .filter(
        ({ order, holding }) => !instruction.positions && concerned(holding) && (only ?? order.type) === order.type,
      )
      .filter(({ order }) => (entry?.type ?? orderTypeOf(order)) === orderTypeOf(order))
      .map(({ order, holding }) => ({
        subject: order.ticket,
        holdings: [holding],
        outcome: changeOrder(order, holding, facts),
      })),
  ];
}

/** The broker takes no stop loss that the price has passed or is near. A stop order there would close at once. */
export function isStoppedOut({ positions }: LiveLane, { job, instruction, context }: ModifyFacts): boolean {
  return positions.some(({ position: { type: side }, holdings }) => {
    if (!instruction.stopExit || !holdings.some((holding) => isModifiedBy(holding, job, instruction))) return false;
    const now = closingPrice(side, context.quote);
    const stop = { sl: instruction.sl };
    if (refuseUnitOfLevels(stop, side, { from: now }, context)) return false;
    return (
      refuseLevels(priceLevels(stop, side, now, context.instrument), side, now, context.instrument.spec) !== undefined
    );
  });
}

function changePosition(position: Position, holdings: Holding[], facts: ModifyFacts): Modification['outcome'] {
  const { job, instruction: stated, context, delivery, exitPlans, firstRisks } = facts;
  const plan = planFollowedBy({ position, holdings }, exitPlans);
  const clash = refuseClash(`Position ${position.ticket}`, plan, facts);
  if (clash) return tightenDespite(clash, position, holdings, facts);
  const instruction = changeOfPosition(stated, position, firstRisks?.get(position.identifier), context.instrument);
  if (isVerdict(instruction)) return instruction;
  const { type: side } = position;
  const now = closingPrice(side, context.quote);
  const [from, other] = instruction.fromMarket ? [now, position.price_open] : [position.price_open, now];
  const misread = refuseUnitOfLevels(instruction, side, { from, other }, context);
  if (misread) return misread;
  const priced = priceLevels(instruction, side, from, context.instrument);
  const exitsInPart = instruction.limitExit && priced.tp === 0;
  const held = plan?.rules ?? {};
  if (exitsInPart && instruction.keepOrders && held.ladder) {
    const problem = 'The position has had a partial limit exit, and can have one at a time.';
    return verdict('invalid_stops', withAdvice(problem, context.wording.advice.secondLimitExit));
  }
  // The rest of the position keeps the take-profit that it has.
  const asked = exitsInPart ? { rungs: priced.rungs } : priced;
  // The broker takes no take-profit that the price has reached or is near, so Fillgate closes there itself.
  const isNear =
    instruction.limitExit && asked.tp && refuseLevels({ tp: asked.tp }, side, now, context.instrument.spec);
  const prices = isNear ? { rungs: [{ price: asked.tp ?? now, part: 100 }] } : asked;
  const rules = exitRulesOf(instruction, prices, delivery);
  if (job.tightensOnly && loosensPlan(held, rules)) return job.tightensOnly;
  const change = {
    ...ruleChange(rules, held),
    ...(stated.positions && { target: describeTarget(prices, position, held, context) }),
  };
  if (hasLevels(position, prices)) return change;
  if (job.tightensOnly && widensStop(position, prices.sl)) return job.tightensOnly;
  // A rung that the price has passed is simply due.
  const refusal =
    refuseLevels({ sl: prices.sl, tp: prices.tp }, side, now, context.instrument.spec) ??
    refuseUndoneStop(position, prices, plan, rules, facts);
  if (refusal && stated.follows) return tightenDespite(refusal, position, holdings, facts);
  return refusal ?? { ...change, step: levelsStep(position, prices, job.tightensOnly !== undefined) };
}

/** Only where the caller waits for the answer. An alert cannot be sent again, and the rest of it is still wanted. */
function refuseUndoneStop(
  position: Position,
  { sl, tp = position.tp }: Prices,
  plan: FollowedPlan | undefined,
  rules: ExitRules,
  facts: ModifyFacts,
): Verdict | undefined {
  const { job, instruction, context, costDistances } = facts;
  if (!instruction.positions || sl === undefined || !widensStop(position, sl)) return undefined;
  const after = { ...position, sl, tp, costDistance: costDistances?.get(position.identifier) };
  const instrument = { ...context.instrument, ...(plan && { pipSize: plan.pipSize }) };
  const undoing = describeUndoing(after, { ...plan?.rules, ...rules }, context.quote, instrument);
  if (!undoing) return undefined;
  const cure =
    plan && !sharesPlans(plan.owner, job.owner)
      ? 'End the plan with release_managed_stops first'
      : `Give ${undoing.clearing} in the same call`;
  return verdict('invalid_stops', `${undoing.problem} This position was not changed. ${cure}.`);
}

function describeTarget(prices: Prices, { volume }: Position, { ladder }: ExitRules, { instrument }: PlanContext) {
  if (prices.tp === undefined) return undefined;
  const target = describeLadder(prices, volume, instrument.spec) ?? `Its take profit is ${prices.tp || 'off'}.`;
  const before = ladder?.rungs.map(
    ({ part, price, distance }) => `${part}% at ${distance ? `${distance} from the entry` : price}`,
  );
  return before ? `${target} This replaces its ladder of ${before.join(', ')}.` : target;
}

/** Nobody is there to send an alert, a trigger or a copy again without what was refused, so a tighter stop in it is set all the same. */
function tightenDespite(
  clash: Verdict,
  position: Position,
  holdings: Holding[],
  facts: ModifyFacts,
): Modification['outcome'] {
  const { action, sl, fromMarket, positions } = facts.instruction;
  if (positions) return clash;
  const outcome = changePosition(position, holdings, { ...facts, instruction: { action, sl, fromMarket } });
  if (isVerdict(outcome) || outcome.step?.intent.kind !== 'levels') return clash;
  return tightensStop(position, outcome.step.intent.sl) ? { ...outcome, problem: clash } : clash;
}

function refuseClash(subject: string, plan: FollowedPlan | undefined, facts: ModifyFacts): Verdict | undefined {
  if (!plan || !clashesWith(plan, facts.job.owner, facts.instruction)) return undefined;
  return planClash(subject, plan.owner, facts.ownerNames?.get(plan.owner.id));
}

function ruleChange(rules: ExitRules, held: ExitRules) {
  const { trailing, breakEven, closeAtMs, ladder } = rules;
  // Every plain take profit comes with the removal of a ladder, which counts only where there is one.
  const changesLadder = ladder !== undefined && Boolean(ladder ?? held.ladder);
  return { rules, changesPlan: changesLadder || [trailing, breakEven, closeAtMs].some((rule) => rule !== undefined) };
}

export function levelsStep(position: Position, { sl, tp }: Prices, tightenOnly = false): PlannedStep {
  return {
    intent: { kind: 'levels', ...targetOf(position), sl, tp, ...(tightenOnly && { tighten_only: true }) },
    position: positionBrief(position),
    what: `set ${describeLevels({ sl, tp })} on position ${position.ticket}`,
  };
}

function changeOrder(order: Order, holding: Holding, facts: ModifyFacts): Modification['outcome'] {
  const { job, instruction, context, delivery, exitPlans } = facts;
  const { side } = holding;
  const plan = planFollowedBy({ holdings: [holding] }, exitPlans);
  const clash = refuseClash(`Order ${order.ticket}`, plan, facts);
  if (clash) return clash;
  const { at, expires, limit = order.price_stoplimit || undefined } = instruction.entry ?? {};
  const moved = at && placePending({ type: orderTypeOf(order), at, limit }, side, context);
  if (moved && isVerdict(moved)) return moved;
  const lifetime = lifetimeOf(expires, context);
  if (isVerdict(lifetime)) return lifetime;

  const entry = moved?.entry ?? limit ?? order.price_open;
  const change = changeOfOrder(instruction, { type: side, price_open: entry, sl: order.sl }, context.instrument);
  if (isVerdict(change)) return change;
  const misread = refuseUnitOfLevels(change, side, { from: entry }, context);
  if (misread) return misread;
  const prices = priceLevels(change, side, entry, context.instrument);
  const placed = { key: holding.key, side, entry };
  const rules = rulesOnOrder(exitRulesOf(change, prices, delivery), change, placed, context.instrument);
  const held = plan?.rules ?? {};
  if (holding.unowned && hasRules(rules)) return NO_PLAN_ON_ORDER;
  if (job.tightensOnly && loosensPlan(held, rules)) return job.tightensOnly;
  if (!instruction.entry && hasLevels(order, prices)) return ruleChange(rules, held);

  if (job.tightensOnly && (instruction.entry || widensStop({ type: side, sl: order.sl }, prices.sl)))
    return job.tightensOnly;
  const { sl = order.sl, tp = order.tp } = prices;
  // Changing an order can add risk, so it is held to an entry's age limit.
  const refusal = refuseWhenLate(job, context.nowMs) ?? refuseLevels({ sl, tp }, side, entry, context.instrument.spec);
  if (refusal) return refusal;
  const { ticket, symbol } = order;
  const changes = [moved && `price ${moved.terms.price ?? entry}`, expires && 'a new expiry', describeLevels(prices)];
  const step: PlannedStep = {
    intent: { kind: 'modify', order: ticket, symbol, ...moved?.terms, ...lifetime, sl: prices.sl, tp: prices.tp },
    notAfterMs: job.enterByMs,
    what: `set ${changes.filter(Boolean).join(', ')} on order ${ticket}`,
  };
  return { ...ruleChange(rules, held), step };
}
