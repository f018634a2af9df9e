/** What a `modify` does to each position and pending order of a lane. */
import { isDeepStrictEqual } from 'node:util';
import { targetOf } from '../../orders/intents.js';
import type { ExitRules } from '../../trading/exit-rules.js';
import { closingPrice, describeLevels, hasLevels, priceLevels, type Prices } from '../../trading/levels.js';
import type { Order, Position } from '../../trading/records.js';
import { widensStop } from '../../trading/stops.js';
import { rulesOf } from '../exit-plans/attachment.js';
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
import { exitRulesOf, lifetimeOf, placePending, refuseWhenLate } from './entry-plan.js';
import { isEarlier, orderTypeOf } from './exit-round.js';
import { refuseLevels } from './levels.js';
import { refuseUnitOfLevels } from './wrong-unit.js';

export interface Modification {
  /** The position's identifier or the order's ticket. */
  subject: string;
  holdings: Holding[];
  /** Without a step, the broker has it as asked already. */
  outcome: { step?: PlannedStep; rules: ExitRules } | Verdict;
}

interface ModifyFacts {
  job: DeliveryJob;
  instruction: ModifyInstruction;
  delivery: string;
  context: PlanContext;
  /** The account's exit plans as they are stored. */
  exitPlans: readonly ExitPlan[];
  /** By a position's identifier: the distance to the stop that it opened with, where its history shows one. */
  firstRisks?: ReadonlyMap<string, number>;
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
      .map(({ position, holdings }) => ({
        subject: position.identifier,
        holdings,
        outcome: changePosition(position, holdings, facts),
      })),
    ...live.orders
      .filter(({ order, holding }) => concerned(holding) && (only ?? order.type) === order.type)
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

function changePosition(
  position: Position,
  holdings: Holding[],
  { job, instruction: stated, context, delivery, exitPlans, firstRisks }: ModifyFacts,
): Modification['outcome'] {
  const instruction = changeOfPosition(stated, position, firstRisks?.get(position.identifier), context.instrument);
  if (isVerdict(instruction)) return instruction;
  const { type: side } = position;
  const now = closingPrice(side, context.quote);
  const [from, other] = instruction.fromMarket ? [now, position.price_open] : [position.price_open, now];
  const misread = refuseUnitOfLevels(instruction, side, { from, other }, context);
  if (misread) return misread;
  const priced = priceLevels(instruction, side, from, context.instrument);
  const exitsInPart = instruction.limitExit && priced.tp === 0;
  const held = rulesOf(exitPlans, holdings);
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
  if (job.tightensOnly && replacesStopRule(held, rules)) return job.tightensOnly;
  if (hasLevels(position, prices)) return { rules };
  if (job.tightensOnly && widensStop(position, prices.sl)) return job.tightensOnly;
  // A rung that the price has passed is simply due.
  const refusal = refuseLevels({ sl: prices.sl, tp: prices.tp }, side, now, context.instrument.spec);
  return refusal ?? { rules, step: levelsStep(position, prices, job.tightensOnly !== undefined) };
}

function replacesStopRule(held: ExitRules, asked: ExitRules): boolean {
  const closesLater = held.closeAtMs && asked.closeAtMs !== undefined && (asked.closeAtMs ?? Infinity) > held.closeAtMs;
  if (closesLater) return true;
  return (['trailing', 'breakEven'] as const).some(
    (name) => held[name] && asked[name] !== undefined && !isDeepStrictEqual(held[name], asked[name]),
  );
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
  const rules = exitRulesOf(change, prices, delivery);
  if (job.tightensOnly && replacesStopRule(rulesOf(exitPlans, [holding]), rules)) return job.tightensOnly;
  if (!instruction.entry && hasLevels(order, prices)) return { rules };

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
  return { rules, step };
}
