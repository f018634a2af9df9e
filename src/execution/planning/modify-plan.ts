/** What a `modify` does to each position and pending order of a lane. */
import { isDeepStrictEqual } from 'node:util';
import { targetOf } from '../../orders/intents.js';
import type { Order, Position } from '../../trading/records.js';
import { widensStop } from '../../trading/stops.js';
import { managementOf, type Holding, type Management } from '../lanes/lanes.js';
import type { LiveLane } from '../lanes/reconcile.js';
import type { ModifyMessage } from '../instructions/instruction.js';
import { lifetimeOf, managementFor, placePending, refuseWhenLate, type Market } from './entry-plan.js';
import { isEarlier, orderTypeOf } from './exit-plan.js';
import type { Job } from './job.js';
import { closingPrice, describeLevels, priceLevels, refuseLevels, type Prices } from './levels.js';
import { isVerdict, verdict, type Verdict } from './reasons.js';
import { briefly, type PlannedStep } from './step.js';
import { refuseUnitOfLevels } from './wrong-unit.js';

const ONE_PARTIAL_EXIT = verdict(
  'invalid_stops',
  'The position has had a partial limit exit, and can have one at a time. Remove "cancel":false to replace it.',
);

export interface Change {
  /** The position's identifier or the order's ticket. */
  subject: string;
  holdings: Holding[];
  /** Without a step, the broker has it as asked already. */
  outcome: { step?: PlannedStep; management: Management } | Verdict;
}

export interface ModifyFacts {
  job: Job;
  message: ModifyMessage;
  delivery: string;
  market: Market;
}

export function isModifiedBy(holding: Holding, job: Job, { side }: ModifyMessage): boolean {
  return isEarlier(holding, job.firing) && (side ?? holding.side) === holding.side;
}

export function planModify(live: LiveLane, facts: ModifyFacts): Change[] {
  const { job, message } = facts;
  const { entry, only, sl, tp, trailing, breakEven } = message;
  const concerned = (holding: Holding) => isModifiedBy(holding, job, message);
  // With `entry` the alert is about pending orders, and its levels are theirs.
  const touchesPositions = !entry && (only ?? 'positions') === 'positions' && (sl ?? tp ?? trailing ?? breakEven);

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
export function isStoppedOut({ positions }: LiveLane, { job, message, market }: ModifyFacts): boolean {
  return positions.some(({ position: { type: side }, holdings }) => {
    if (!message.stopExit || !holdings.some((holding) => isModifiedBy(holding, job, message))) return false;
    const now = closingPrice(side, market.quote);
    if (refuseUnitOfLevels(message, side, { from: now }, market.instrument)) return false;
    return (
      refuseLevels(priceLevels(message, side, now, market.instrument), side, now, market.instrument.spec) !== undefined
    );
  });
}

function changePosition(
  position: Position,
  holdings: Holding[],
  { job, message, market, delivery }: ModifyFacts,
): Change['outcome'] {
  const { type: side } = position;
  const now = closingPrice(side, market.quote);
  const [from, other] = message.fromMarket ? [now, position.price_open] : [position.price_open, now];
  const misread = refuseUnitOfLevels(message, side, { from, other }, market.instrument);
  if (misread) return misread;
  const priced = priceLevels(message, side, from, market.instrument);
  const exitsInPart = message.limitExit && priced.tp === 0;
  if (exitsInPart && message.keepOrders && managementOf(holdings).ladder) return ONE_PARTIAL_EXIT;
  // The rest of the position keeps the take-profit that it has.
  const asked = exitsInPart ? { rungs: priced.rungs } : priced;
  // The broker takes no take-profit that the price has reached or is near, so Fillgate closes there itself.
  const isNear = message.limitExit && asked.tp && refuseLevels({ tp: asked.tp }, side, now, market.instrument.spec);
  const prices = isNear ? { rungs: [{ price: asked.tp ?? now, part: 100 }] } : asked;
  const management = managementFor(message, prices, delivery);
  if (job.tightensOnly && replacesManagedStop(managementOf(holdings), management)) return job.tightensOnly;
  if (hasLevels(position, prices)) return { management };
  if (job.tightensOnly && widensStop(position, prices.sl)) return job.tightensOnly;
  // A rung that the price has passed is simply due.
  const refusal = refuseLevels({ sl: prices.sl, tp: prices.tp }, side, now, market.instrument.spec);
  return refusal ?? { management, step: levelsStep(position, prices, job.tightensOnly !== undefined) };
}

function replacesManagedStop(held: Management, asked: Management): boolean {
  return (['trailing', 'breakEven'] as const).some(
    (name) => held[name] && asked[name] !== undefined && !isDeepStrictEqual(held[name], asked[name]),
  );
}

export function hasLevels(held: { sl: number; tp: number }, { sl = held.sl, tp = held.tp }: Prices): boolean {
  return held.sl === sl && held.tp === tp;
}

export function levelsStep(position: Position, { sl, tp }: Prices, tightenOnly = false): PlannedStep {
  return {
    intent: { kind: 'levels', ...targetOf(position), sl, tp, ...(tightenOnly && { tighten_only: true }) },
    position: briefly(position),
    what: `set ${describeLevels({ sl, tp })} on position ${position.ticket}`,
  };
}

function changeOrder(order: Order, holding: Holding, facts: ModifyFacts): Change['outcome'] {
  const { job, message, market, delivery } = facts;
  const { side } = holding;
  const { at, expires, limit = order.price_stoplimit || undefined } = message.entry ?? {};
  const moved = at && placePending({ type: orderTypeOf(order), at, limit }, side, market);
  if (moved && isVerdict(moved)) return moved;
  const lifetime = lifetimeOf(expires, market);
  if (isVerdict(lifetime)) return lifetime;

  const entry = moved?.entry ?? limit ?? order.price_open;
  const misread = refuseUnitOfLevels(message, side, { from: entry }, market.instrument);
  if (misread) return misread;
  const prices = priceLevels(message, side, entry, market.instrument);
  const management = managementFor(message, prices, delivery);
  if (job.tightensOnly && replacesManagedStop(holding.management, management)) return job.tightensOnly;
  if (!message.entry && hasLevels(order, prices)) return { management };

  if (job.tightensOnly && (message.entry || widensStop({ type: side, sl: order.sl }, prices.sl)))
    return job.tightensOnly;
  const { sl = order.sl, tp = order.tp } = prices;
  // Changing an order can add risk, so it is held to an entry's age limit.
  const refusal = refuseWhenLate(job, market.nowMs) ?? refuseLevels({ sl, tp }, side, entry, market.instrument.spec);
  if (refusal) return refusal;
  const { ticket, symbol } = order;
  const changes = [moved && `price ${moved.terms.price ?? entry}`, expires && 'a new expiry', describeLevels(prices)];
  const step: PlannedStep = {
    intent: { kind: 'modify', order: ticket, symbol, ...moved?.terms, ...lifetime, sl: prices.sl, tp: prices.tp },
    notAfterMs: job.enterByMs,
    what: `set ${changes.filter(Boolean).join(', ')} on order ${ticket}`,
  };
  return { management, step };
}
