/**
 * One round of an exit. It keeps no list of what is left: each round works that out from the lanes as they are and
 * the lots already closed, so it can be retried, resumed after a crash or overtaken by a stop, and repeat nothing.
 */
import Big from 'big.js';
import { targetOf } from '../../orders/intents.js';
import { closableShare, difference, nextCloseLots, sum, type VolumeRules } from '../../trading/grid.js';
import { compareTickets, type Order, type Ticket } from '../../trading/records.js';
import { lotsOnStep } from '../../trading/sizing.js';
import { SIDES, isStopLimitType, opposite, plainName, type Side } from '../../trading/vocabulary.js';
import { firedAfter, type Firing } from '../instructions/firing.js';
import {
  sideOfStance,
  type Deliverable,
  type Instruction,
  type PendingEntry,
  type Portion,
} from '../instructions/instruction.js';
import { commentOf, slippageOf, type DeliveryJob } from '../instructions/job.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import type { Holding, Lane } from '../lanes/ownership.js';
import type { LiveLane, OwnedPosition } from '../lanes/reconcile.js';
import { positionBrief, type PlannedStep } from '../steps/step.js';
import { fillOf, statedLots } from './strategy.js';

export interface ExitGoal {
  /** The sides whose positions go, and those whose pending orders do. */
  close: readonly Side[];
  cancel: readonly Side[];
  /** Only orders of this type are cancelled. */
  cancelType?: Instruction['cancelType'];
  portion?: Portion;
  /** Only this position, whichever instructions opened it. */
  identifier?: Ticket;
  /** It is about all that its lane holds, even what later instructions opened. */
  wholeLane?: true;
  /** The side that is not in `close` is closed down to this. */
  keepsLots?: number;
}

export function exitGoalOf(instruction: Deliverable): ExitGoal {
  return { ...sidesOf(instruction), ...(instruction.cancelType && { cancelType: instruction.cancelType }) };
}

function sidesOf(instruction: Deliverable): ExitGoal {
  const sides = 'side' in instruction && instruction.side ? [instruction.side] : SIDES;
  switch (instruction.action) {
    case 'close':
      return { close: sides, cancel: instruction.cancelOrders ? sides : [], portion: instruction.portion };
    case 'close_all':
      return { close: SIDES, cancel: SIDES };
    case 'cancel':
      return { close: [], cancel: sides };
    case 'modify':
      return { close: instruction.stopExit ? sides : [], cancel: [] };
    case 'reverse':
      return { close: [opposite(instruction.side)], cancel: instruction.keepOrders ? [] : SIDES };
    case 'strategy': {
      const others = SIDES.filter((side) => side !== sideOfStance(instruction.position.to));
      return { close: others, cancel: others };
    }
    default:
      return (instruction.action === 'open' && instruction.first) || { close: [], cancel: [] };
  }
}

interface ExitFacts {
  job: DeliveryJob;
  goal: ExitGoal;
  lanes: readonly LiveLane[];
  /** The identifiers of positions that have a close outstanding, whoever made it. */
  closing: ReadonlySet<Ticket>;
  /** Those of them that a close of the whole position need not wait for. */
  unclear?: ReadonlySet<Ticket>;
  /** Of the orders that this exit has asked to cancel, those that need no more asking. */
  cancelling: ReadonlySet<Ticket>;
  /** What this exit has closed so far, by `groupOf`. */
  closedLots: Readonly<Record<string, number>>;
  rules: ReadonlyMap<string, VolumeRules>;
  /** The quantity that the sender's strategy holds afterwards, where that is known. */
  senderKeeps?: number;
}

export interface ExitRound {
  steps: PlannedStep[];
  /** Something that it has to act on is not settled yet. */
  awaiting?: 'entry' | 'exit';
  /** What it would close if that should turn up after all. */
  dormant: Holding[];
  refusal?: Verdict;
}

const STILL_HOLDS = verdict(
  'already_there',
  'Its quantity would leave the lane flat, but its sentiment says that the strategy still holds. Nothing is closed.',
);

/** The key under which an exit counts the lots that it has closed. */
export function groupOf(symbol: string, side: Side): string {
  return `${side} ${symbol}`;
}

/** An exit acts on what was opened by instructions fired no later than itself, its own entry aside. */
export function isEarlier({ firing }: Holding, exit: Firing): boolean {
  return firing.id !== exit.id && !firedAfter(firing, exit);
}

export function planExit(facts: ExitFacts): ExitRound {
  const round: ExitRound = { steps: [], dormant: [] };
  // Orders first, or one could fill behind the closes.
  for (const lane of facts.lanes) planCancels(lane, facts, round);
  for (const lane of joinedBySymbol(facts.lanes)) for (const side of SIDES) planCloses(lane, side, facts, round);

  const positions = facts.lanes.flatMap((lane) => lane.positions).sort(oldestFirst);
  const rankOf = (step: PlannedStep) =>
    positions.findIndex(({ position }) => position.identifier === step.position?.identifier);
  // A cancel has no position, so it ranks -1 and stays in front.
  const ranked = round.steps.map((step) => ({ step, rank: rankOf(step) })).sort((a, b) => a.rank - b.rank);
  return { ...round, steps: ranked.map(({ step }) => step) };
}

/** A portion is of all that the exit is about on a symbol, under however many tags. */
function joinedBySymbol(lanes: readonly LiveLane[]): LiveLane[] {
  const joined = new Map<string, LiveLane>();
  for (const live of lanes) {
    const first = joined.get(live.lane.symbol);
    joined.set(live.lane.symbol, first ? { ...first, positions: [...first.positions, ...live.positions] } : live);
  }
  return [...joined.values()];
}

export function orderTypeOf({ type }: Order): PendingEntry['type'] {
  return isStopLimitType(type) ? 'stop_limit' : type?.endsWith('limit') ? 'limit' : 'stop';
}

/** As a FIFO account demands. A pending order's position has an old ticket, however late it opened. */
function oldestFirst({ position: a }: OwnedPosition, { position: b }: OwnedPosition): number {
  return a.time_msc - b.time_msc || compareTickets(a.identifier, b.identifier);
}

/** Whether the exit is about this holding, whatever has become of it. */
export function concerns(holding: Holding, { goal, job }: Pick<ExitFacts, 'goal' | 'job'>): boolean {
  if (goal.identifier !== undefined) return holding.identifier === goal.identifier;
  const closes = goal.close.includes(holding.side);
  const cancels = holding.pending && goal.cancel.includes(holding.side) && isOfType(holding.orderType, goal);
  return isReached(holding, { goal, job }) && (closes || cancels);
}

function isReached(holding: Holding, { goal, job }: Pick<ExitFacts, 'goal' | 'job'>): boolean {
  return goal.wholeLane ?? isEarlier(holding, job.firing);
}

function isOfType(type: PendingEntry['type'] | undefined, { cancelType }: ExitGoal): boolean {
  return type === undefined || (cancelType ?? type) === type;
}

function planCancels({ orders, unresolved, dormant }: LiveLane, facts: ExitFacts, round: ExitRound): void {
  const cancels = ({ side }: Holding) => facts.goal.cancel.includes(side);
  for (const { order, holding } of orders) {
    if (!concerns(holding, facts) || !cancels(holding) || !isOfType(orderTypeOf(order), facts.goal)) continue;
    const { ticket, symbol } = order;
    if (facts.cancelling.has(ticket)) round.awaiting ??= 'exit';
    else round.steps.push({ intent: { kind: 'cancel', order: ticket, symbol }, what: `cancel order ${ticket}` });
  }
  if (unresolved.some((holding) => concerns(holding, facts))) round.awaiting = 'entry';
  round.dormant.push(...dormant.filter((holding) => concerns(holding, facts)));
}

function planCloses(live: LiveLane, side: Side, facts: ExitFacts, round: ExitRound): void {
  const { job, goal, closing } = facts;
  const statesSize = job.instruction.action === 'strategy' || goal.keepsLots !== undefined;
  const trims = statesSize && goal.identifier === undefined && !goal.close.includes(side);
  if (!trims && !goal.close.includes(side)) return;

  const owned = live.positions
    .filter(({ position }) => position.type === side)
    .map((each) => ({ ...each, lots: closableLots(each, facts) }))
    .filter(({ lots }) => lots > 0)
    .sort(oldestFirst);
  const rules = facts.rules.get(live.lane.symbol);
  const openLots = sum(owned.map(({ lots }) => lots));
  let dueLots = trims || goal.portion ? partialLots(live.lane, side, openLots, facts, round) : openLots;
  if (trims && live.unresolved.some((holding) => isReached(holding, facts))) round.awaiting = 'entry';

  if (dueLots > 0 && owned.some(({ position }) => closing.has(position.identifier))) {
    round.awaiting ??= 'exit';
    // How much of a part is still due cannot be told until that close has settled.
    if (dueLots < openLots) return;
  }
  for (const { position, lots } of owned) {
    const share = Math.min(lots, dueLots);
    const whole = share === position.volume;
    const allowed = whole || !rules ? share : Math.min(share, difference(position.volume, rules.volume_min));
    if (allowed <= 0 || allowed < (whole ? 0 : (rules?.volume_min ?? 0))) continue;
    dueLots = difference(dueLots, allowed);
    if (closing.has(position.identifier) && !(whole && facts.unclear?.has(position.identifier))) continue;

    const volume = rules ? nextCloseLots(allowed, rules) : allowed;
    const terms = { volume, deviation: slippageOf(job), magic: position.magic, comment: commentOf(job) };
    round.steps.push({
      intent: { kind: 'close', ...targetOf(position), ...terms },
      position: positionBrief(position),
      closesAll: whole,
      what: `close ${volume} lots of the ${side} position ${position.ticket} on ${plainName(position.symbol)}`,
    });
  }
  // Its lots are enough for an order, but would leave too little of any position.
  const nothingDone = round.steps.length === 0 && Object.keys(facts.closedLots).length === 0;
  if (goal.portion && rules && dueLots > 0 && nothingDone)
    round.refusal = refusePortion(goal.portion, openLots, rules, job);
}

/** A netted position can also hold lots of instructions that were fired after the exit. */
function closableLots({ position, lots, holdings }: OwnedPosition, { goal, job }: ExitFacts): number {
  if (goal.identifier !== undefined) return position.identifier === goal.identifier ? lots : 0;
  const later = holdings.filter((holding) => !isReached(holding, { goal, job }));
  return later.length === holdings.length ? 0 : difference(lots, sum(later.map((holding) => holding.lots)));
}

function partialLots(lane: Lane, side: Side, openLots: number, facts: ExitFacts, round: ExitRound): number {
  const { instruction, settings } = facts.job;
  const { portion, keepsLots } = facts.goal;
  const rules = facts.rules.get(lane.symbol);
  if (openLots <= (keepsLots ?? 0)) return 0;
  if (!rules) {
    round.awaiting ??= 'exit';
    return 0;
  }
  if (keepsLots !== undefined) return difference(openLots, lotsOnStep(keepsLots, rules));
  const closedHere = facts.closedLots[groupOf(lane.symbol, side)] ?? 0;
  const atFirst = sum([openLots, closedHere]);

  if (!portion) {
    const fill = instruction.action === 'strategy' && fillOf(instruction, lane.strategy);
    return fill
      ? Math.max(0, difference(openLots, lotsOnStep(statedLots(fill, instruction, settings, atFirst), rules)))
      : 0;
  }
  let lots =
    portion.kind === 'percent'
      ? closableShare(atFirst, portion.value, rules)
      : lotsOnStep(scaledLots(portion, facts.job), rules);
  if (instruction.action === 'close' && instruction.stillHolds && lots !== undefined && lots >= atFirst) {
    // The lane holds less than its strategy, as after an add that was passed over. It keeps what the strategy keeps.
    const kept = lotsOnStep(Big(facts.senderKeeps ?? 0).times(settings.multiplier ?? 1), rules);
    lots = kept > 0 ? difference(atFirst, kept) : 0;
    if (lots < rules.volume_min) {
      round.refusal = STILL_HOLDS;
      return 0;
    }
  }
  if (lots === undefined || lots < rules.volume_min) {
    round.refusal = refusePortion(portion, atFirst, rules, facts.job);
    return 0;
  }
  // A number of lots is for the whole exit. A percentage is for each side.
  const planned = round.steps.map(({ intent }) => (intent.kind === 'close' ? intent.volume : 0));
  const done = portion.kind === 'percent' ? closedHere : sum([...Object.values(facts.closedLots), ...planned]);
  return Math.min(openLots, Math.max(0, difference(lots, done)));
}

/** The multiplier scaled the entry, so the same lots in an exit must mean the same part of it. */
function scaledLots({ value }: Portion, { settings }: DeliveryJob): Big {
  return Big(value).times(settings.multiplier ?? 1);
}

function refusePortion(portion: Portion, heldLots: number, rules: VolumeRules, job: DeliveryJob): Verdict {
  const { multiplier = 1 } = job.settings;
  const scaled = multiplier === 1 ? '' : ` (${portion.value} x the multiplier ${multiplier})`;
  const part =
    portion.kind === 'percent'
      ? `${portion.value}% of ${heldLots} lots is ${Big(heldLots).times(portion.value).div(100).toFixed()}`
      : `The part is ${scaledLots(portion, job).toFixed()} lots${scaled} of ${heldLots}`;
  return verdict(
    'size_too_small',
    `${part}. A part, and what it leaves, must each be at least ${rules.volume_min} lots.`,
  );
}
